#include "iceberg/format/avro_reader.h"

#include <algorithm>

#include "formats/archives/compression.h"
#include "formats/avro/encoding.h"
#include "formats/avro/schema.h"

namespace weir::iceberg::avro {
namespace {

using formats::avro::Cursor;
using formats::avro::Kind;
using formats::avro::Node;

class DatumReader {
 public:
  explicit DatumReader(Cursor& in) : in_(in), budget_(in.left() * 8 + 1024) {}

  Datum datum(const Node& node, int depth = 0) {
    // Nulls take no bytes, so a small file could otherwise claim any number of them.
    if (!in_.require(budget_-- > 0 && depth <= 32)) return {};
    switch (node.kind) {
      case Kind::null: return {};
      case Kind::boolean: return {.value = in_.raw(1) == "\x01"};
      case Kind::int32:
      case Kind::int64:
      case Kind::enumeration: return {.value = in_.integer()};
      case Kind::float32: return {.value = static_cast<double>(in_.real<float>())};
      case Kind::float64: return {.value = in_.real<double>()};
      case Kind::bytes:
      case Kind::string: return {.value = in_.bytes()};
      case Kind::fixed: return {.value = in_.raw(node.size)};
      case Kind::choice: {
        const auto branch = static_cast<size_t>(in_.integer());
        if (!in_.require(branch < node.members.size())) return {};
        return datum(*node.members[branch].type, depth + 1);
      }
      default: return {.value = members(node, depth + 1)};
    }
  }

 private:
  std::vector<Datum> members(const Node& node, int depth) {
    std::vector<Datum> items;
    if (node.kind == Kind::record) {
      items.reserve(node.members.size());
      for (const Node::Member& field : node.members)
        items.emplace_back(datum(*field.type, depth)).field_id = field.field_id;
      return items;
    }
    in_.items([&] {
      if (node.kind == Kind::map) in_.bytes();  // Iceberg's own files have no map with text keys.
      items.push_back(datum(*node.members[0].type, depth));
    });
    return items;
  }

  Cursor& in_;
  size_t budget_;
};

std::unexpected<Error> not_avro() {
  return fail(ErrorKind::invalid, "it is not an Avro file, or is damaged");
}

}  // namespace

std::optional<int64_t> Datum::maybe_integer() const {
  const auto* number = std::get_if<int64_t>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

std::optional<std::string> Datum::maybe_bytes() const {
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr ? std::optional(std::string(*text)) : std::nullopt;
}

const std::vector<Datum>& Datum::items() const {
  static const std::vector<Datum> none;
  const auto* list = std::get_if<std::vector<Datum>>(&value);
  return list != nullptr ? *list : none;
}

const Datum& Datum::operator[](int32_t id) const {
  static const Datum null;
  const auto found = std::ranges::find(items(), id, &Datum::field_id);
  return found == items().end() ? null : *found;
}

Status read_records(std::string_view file, const std::function<Status(const Datum&)>& use) {
  Cursor in(file);
  const auto header = formats::avro::FileHeader::read(in);
  if (!header) return not_avro();
  formats::avro::Schema schema;
  const Node* root = WEIR_TRY(schema.parse(header->schema));
  while (in.left() > 0) {
    const int64_t count = in.integer();
    const std::string_view packed = in.bytes();
    if (in.raw(16) != header->marker) return not_avro();
    const std::string block = WEIR_TRY(header->unpack(packed, formats::largest_unpacked));
    Cursor records(block);
    DatumReader reader(records);
    for (int64_t i = 0; i < count; ++i) {
      const Datum record = reader.datum(*root);
      if (records.damaged()) return not_avro();
      WEIR_TRY(use(record));
    }
    if (records.left() > 0) return not_avro();
  }
  return {};
}

}  // namespace weir::iceberg::avro
