#include "formats/avro/records.h"

#include <arrow/array/array_nested.h>
#include <arrow/builder.h>
#include <arrow/record_batch.h>
#include <arrow/util/decimal.h>

#include <algorithm>
#include <map>

#include "base/ids.h"
#include "base/text.h"
#include "formats/limits.h"
#include "model/arrow.h"

namespace weir::formats::avro {
namespace {

using TypePointer = std::shared_ptr<arrow::DataType>;

/// A type at one place of the schema, with the Arrow type that its values become.
struct Slot {
  const Node* node = nullptr;
  TypePointer type;
  std::vector<Slot> inner;         // One for each of the node's members.
  bool has_branch_fields = false;  // A union that is a struct.
  size_t cells = 1;                // That a null there fills.
};

/// Null for a logical type that does not suit the node, which Avro says to ignore.
TypePointer logical_type_of(const Node& node) {
  using enum arrow::TimeUnit::type;
  static const std::map<std::pair<Kind, std::string>, TypePointer> times = {
      {{Kind::int32, "date"}, arrow::date32()},
      {{Kind::int32, "time-millis"}, arrow::time32(MILLI)},
      {{Kind::int64, "time-micros"}, arrow::time64(MICRO)},
      {{Kind::int64, "timestamp-millis"}, arrow::timestamp(MILLI, "UTC")},
      {{Kind::int64, "timestamp-micros"}, arrow::timestamp(MICRO, "UTC")},
      {{Kind::int64, "timestamp-nanos"}, arrow::timestamp(NANO, "UTC")},
      {{Kind::int64, "local-timestamp-millis"}, arrow::timestamp(MILLI)},
      {{Kind::int64, "local-timestamp-micros"}, arrow::timestamp(MICRO)},
      {{Kind::int64, "local-timestamp-nanos"}, arrow::timestamp(NANO)}};
  const std::string& name = node.logical_type;
  if (const auto time = times.find({node.kind, name}); time != times.end()) return time->second;
  const bool is_fixed = node.kind == Kind::fixed;
  if (is_fixed && ((name == "uuid" && node.size == 16) || (name == "duration" && node.size == 12)))
    return arrow::utf8();
  if (name != "decimal" || (!is_fixed && node.kind != Kind::bytes) || node.precision < 1 ||
      node.precision > 76 || node.scale < 0 || node.scale > node.precision)
    return nullptr;
  const auto precision = static_cast<int32_t>(node.precision);
  const auto scale = static_cast<int32_t>(node.scale);
  return precision > 38 ? arrow::decimal256(precision, scale) : arrow::decimal128(precision, scale);
}

void settle_union(Slot& slot) {
  arrow::FieldVector branches;
  for (const Slot& branch : slot.inner) {
    if (branch.node->kind != Kind::null)
      branches.push_back(arrow::field(branch.node->name, branch.type));
  }
  const auto are = [&](const TypePointer& narrow, const TypePointer& wide) {
    return std::ranges::all_of(branches, [&](const auto& branch) {
      return branch->type()->Equals(narrow) || branch->type()->Equals(wide);
    });
  };
  if (branches.size() < 2) {
    slot.type = branches.empty() ? arrow::null() : branches[0]->type();
  } else if (are(arrow::int32(), arrow::int64())) {
    slot.type = arrow::int64();
  } else if (are(arrow::float32(), arrow::float64())) {
    slot.type = arrow::float64();
  } else {
    // Records of different namespaces can share a name.
    for (size_t i = 0; i < branches.size(); ++i) {
      if (std::ranges::count(branches, branches[i]->name(), &arrow::Field::name) > 1)
        branches[i] = branches[i]->WithName(fmt("{}_{}", branches[i]->name(), i + 1));
    }
    slot.type = arrow::struct_(branches);
    slot.has_branch_fields = true;
  }
}

TypePointer plain_type_of(const Slot& slot) {
  switch (slot.node->kind) {
    case Kind::null: return arrow::null();
    case Kind::boolean: return arrow::boolean();
    case Kind::int32: return arrow::int32();
    case Kind::int64: return arrow::int64();
    case Kind::float32: return arrow::float32();
    case Kind::float64: return arrow::float64();
    case Kind::bytes:
    case Kind::fixed: return arrow::binary();
    case Kind::array: return arrow::list(slot.inner[0].type);
    case Kind::map: return arrow::map(arrow::utf8(), slot.inner[0].type);
    case Kind::record: {
      arrow::FieldVector fields;
      for (const Node::Member& member : slot.node->members)
        fields.push_back(arrow::field(member.name, slot.inner[fields.size()].type));
      return arrow::struct_(fields);
    }
    default: return arrow::utf8();
  }
}

/// A named type is spelled out wherever it is used, so `count` bounds what a short schema becomes.
Result<Slot> slot_for(const Node& node, int depth, size_t& count) {
  if (depth > deepest_nesting || ++count > 10 * most_columns) {
    return fail(ErrorKind::unsupported, "its Avro schema is too large or too deep for a table",
                "Write it again with only the fields that you need.");
  }
  Slot slot{&node};
  for (const Node::Member& member : node.members) {
    slot.inner.push_back(WEIR_TRY(slot_for(*member.type, depth + 1, count)));
    slot.cells += slot.inner.back().cells;
  }
  if (node.kind == Kind::choice) {
    settle_union(slot);
  } else if (slot.type = logical_type_of(node); slot.type == nullptr) {
    slot.type = plain_type_of(slot);
  }
  return slot;
}

template <class Builder, class Value>
arrow::Status append_to(arrow::ArrayBuilder& builder, Value value) {
  return static_cast<Builder&>(builder).Append(value);
}

std::string duration_of(std::string_view bytes) {
  Cursor in(bytes);
  const auto months = in.real<uint32_t>();
  const auto days = in.real<uint32_t>();
  const auto millis = in.real<uint32_t>();
  return fmt("P{}M{}DT{}.{}S", months, days, millis / 1000, zero_padded(millis % 1000, 3));
}

template <class Builder, class Decimal>
arrow::Status append_decimal(std::string_view bytes, Cursor& in, arrow::ArrayBuilder& builder) {
  // A fixed can be longer than its precision needs, and repeats the sign to fill that.
  while (bytes.size() > 1 && bytes[0] == ((bytes[1] & 0x80) != 0 ? '\xFF' : '\0'))
    bytes.remove_prefix(1);
  const auto value = Decimal::FromBigEndian(reinterpret_cast<const uint8_t*>(bytes.begin()),
                                            static_cast<int32_t>(bytes.size()));
  return in.require(value.ok()) ? append_to<Builder>(builder, *value) : arrow::Status();
}

/// Appends values to the builders of their slots' types.
class ArrowRecords final : public Records {
 public:
  Status open(const Node& root) {
    wrapper_ = {.kind = Kind::record, .members = {{&root, "value"}}};
    size_t count = 0;
    row_ = WEIR_TRY(slot_for(root.kind == Kind::record ? root : wrapper_, 0, count));
    builder_ = WEIR_TRY(checked(arrow::MakeBuilder(row_.type)));
    return {};
  }

  std::shared_ptr<arrow::Schema> schema() const override {
    return arrow::schema(row_.type->fields());
  }

  Status add(Cursor& in) override {
    const size_t before = in.left();
    WEIR_TRY(checked(append(row_, in, *builder_)));
    bytes_ += before - in.left();
    return {};
  }

  bool is_full() const override {
    return builder_->length() >= 8192 || cells_ >= most_block_cells || bytes_ >= size_t{4} << 20;
  }

  Result<Batch> take() override {
    cells_ = bytes_ = 0;
    const auto rows = WEIR_TRY(checked(builder_->Finish()));
    return arrow::RecordBatch::Make(schema(), rows->length(),
                                    static_cast<const arrow::StructArray&>(*rows).fields());
  }

 private:
  arrow::Status append(const Slot& slot, Cursor& in, arrow::ArrayBuilder& builder) {
    if (++cells_ > longest_record / 2) return arrow::Status::Invalid("a row has too many values");
    const Node& node = *slot.node;
    switch (node.kind) {
      case Kind::null: return builder.AppendNull();
      case Kind::boolean: {
        const std::string_view byte = in.raw(1);
        in.require(byte <= "\x01");
        return append_to<arrow::BooleanBuilder>(builder, byte == "\x01");
      }
      case Kind::int32:
      case Kind::int64: return append_integer(slot.type->id(), in, builder);
      case Kind::float32: return append_to<arrow::FloatBuilder>(builder, in.real<float>());
      case Kind::float64: return append_to<arrow::DoubleBuilder>(builder, in.real<double>());
      case Kind::bytes:
      case Kind::string: return append_bytes(slot, in.bytes(), in, builder);
      case Kind::fixed: return append_bytes(slot, in.raw(node.size), in, builder);
      case Kind::enumeration: {
        const auto index = static_cast<size_t>(in.integer());
        if (!in.require(index < node.symbols.size())) return {};
        bytes_ += node.symbols[index].size();
        return append_to<arrow::StringBuilder>(builder, std::string_view(node.symbols[index]));
      }
      case Kind::record:
        return append_record(slot, in, static_cast<arrow::StructBuilder&>(builder));
      case Kind::choice: return append_branch(slot, in, builder);
      default: return append_items(slot, in, builder);
    }
  }

  static arrow::Status append_integer(arrow::Type::type type, Cursor& in,
                                      arrow::ArrayBuilder& builder) {
    const int64_t value = in.integer();
    const auto narrow = static_cast<int32_t>(value);
    in.require(narrow == value || arrow::bit_width(type) == 64);
    switch (type) {
      case arrow::Type::INT32: return append_to<arrow::Int32Builder>(builder, narrow);
      case arrow::Type::DATE32: return append_to<arrow::Date32Builder>(builder, narrow);
      case arrow::Type::TIME32: return append_to<arrow::Time32Builder>(builder, narrow);
      case arrow::Type::TIME64: return append_to<arrow::Time64Builder>(builder, value);
      case arrow::Type::TIMESTAMP: return append_to<arrow::TimestampBuilder>(builder, value);
      default: return append_to<arrow::Int64Builder>(builder, value);
    }
  }

  static arrow::Status append_bytes(const Slot& slot, std::string_view bytes, Cursor& in,
                                    arrow::ArrayBuilder& builder) {
    const arrow::Type::type type = slot.type->id();
    if (in.damaged()) return {};
    if (type == arrow::Type::DECIMAL128)
      return append_decimal<arrow::Decimal128Builder, arrow::Decimal128>(bytes, in, builder);
    if (type == arrow::Type::DECIMAL256)
      return append_decimal<arrow::Decimal256Builder, arrow::Decimal256>(bytes, in, builder);
    if (type == arrow::Type::BINARY || slot.node->kind == Kind::string)
      return append_to<arrow::BinaryBuilder>(builder, bytes);
    const std::string text = bytes.size() == 16 ? uuid_text(bytes) : duration_of(bytes);
    return append_to<arrow::StringBuilder>(builder, std::string_view(text));
  }

  arrow::Status append_record(const Slot& slot, Cursor& in, arrow::StructBuilder& builder) {
    int field = 0;
    for (const Slot& inner : slot.inner)
      ARROW_RETURN_NOT_OK(append(inner, in, *builder.field_builder(field++)));
    return builder.Append();
  }

  arrow::Status append_branch(const Slot& slot, Cursor& in, arrow::ArrayBuilder& builder) {
    const auto index = static_cast<size_t>(in.integer());
    if (!in.require(index < slot.inner.size())) return {};
    const Slot& branch = slot.inner[index];
    if (branch.node->kind == Kind::null || slot.has_branch_fields) cells_ += slot.cells;
    if (branch.node->kind == Kind::null) return builder.AppendNull();
    if (!slot.has_branch_fields) {
      if (branch.type->id() == slot.type->id()) return append(branch, in, builder);
      return branch.node->kind == Kind::int32
                 ? append_integer(arrow::Type::INT64, in, builder)
                 : append_to<arrow::DoubleBuilder>(builder, static_cast<double>(in.real<float>()));
    }
    auto& branches = static_cast<arrow::StructBuilder&>(builder);
    int field = 0;
    for (const Slot& other : slot.inner) {
      if (other.node->kind == Kind::null) continue;
      arrow::ArrayBuilder& values = *branches.field_builder(field++);
      ARROW_RETURN_NOT_OK(&other == &branch ? append(branch, in, values) : values.AppendNull());
    }
    return branches.Append();
  }

  /// For an array or a map.
  arrow::Status append_items(const Slot& slot, Cursor& in, arrow::ArrayBuilder& builder) {
    auto* map = slot.node->kind == Kind::map ? static_cast<arrow::MapBuilder*>(&builder) : nullptr;
    auto* list = map == nullptr ? static_cast<arrow::ListBuilder*>(&builder) : nullptr;
    arrow::Status status = map != nullptr ? map->Append() : list->Append();
    size_t room = in.left() + most_empty_values;
    in.items([&] {
      if (map != nullptr)
        status &= append_to<arrow::StringBuilder>(*map->key_builder(), in.bytes());
      status &=
          append(slot.inner[0], in, map != nullptr ? *map->item_builder() : *list->value_builder());
      in.require(status.ok() && room-- > 0);
    });
    return status;
  }

  Node wrapper_;
  Slot row_;
  std::unique_ptr<arrow::ArrayBuilder> builder_;
  size_t cells_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

Result<std::unique_ptr<Records>> Records::of(const Node& root) {
  auto records = std::make_unique<ArrowRecords>();
  WEIR_TRY(records->open(root));
  return records;
}

}  // namespace weir::formats::avro
