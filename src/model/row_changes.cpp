#include "model/row_changes.h"

#include <arrow/array.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/compute/api_vector.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <xxhash.h>

#include <bit>
#include <cmath>
#include <cstring>

#include <algorithm>
#include <array>
#include "base/ids.h"
#include "model/arrow.h"

namespace weir {
namespace {

template <class T>
void append_bits(const T& value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

double canonical(double value) { return std::isnan(value) ? NAN : value + 0.0; }

/// No value's bytes are the start of another's.
void append_key_part(const arrow::Array& array, int64_t row, std::string& bytes) {
  const bool is_null = array.IsNull(row);
  bytes += is_null ? '\0' : '\1';
  if (is_null) return;
  const arrow::ArrayData& data = *array.data();
  switch (array.type_id()) {
    case arrow::Type::BOOL:
      bytes += static_cast<const arrow::BooleanArray&>(array).Value(row) ? '\1' : '\0';
      break;
    case arrow::Type::FLOAT: append_bits(canonical(data.GetValues<float>(1)[row]), bytes); break;
    case arrow::Type::DOUBLE: append_bits(canonical(data.GetValues<double>(1)[row]), bytes); break;
    case arrow::Type::STRING:
    case arrow::Type::BINARY: {
      const std::string_view text = static_cast<const arrow::BinaryArray&>(array).GetView(row);
      append_bits(static_cast<uint32_t>(text.size()), bytes);
      bytes += text;
      break;
    }
    case arrow::Type::STRUCT:
      for (const auto& field : static_cast<const arrow::StructArray&>(array).fields())
        append_key_part(*field, row, bytes);
      break;
    case arrow::Type::LIST:
    case arrow::Type::MAP: {
      const auto& list = static_cast<const arrow::ListArray&>(array);
      append_bits(list.value_length(row), bytes);
      for (int64_t i = list.value_offset(row); i < list.value_offset(row + 1); ++i)
        append_key_part(*list.values(), i, bytes);
      break;
    }
    case arrow::Type::EXTENSION:
      append_key_part(*static_cast<const arrow::ExtensionArray&>(array).storage(), row, bytes);
      break;
    default: {
      const int64_t width = data.type->byte_width();
      bytes.append(data.GetValues<char>(1, (data.offset + row) * width),
                   static_cast<size_t>(width));
    }
  }
}

RowKey key_of_bytes(const std::string& bytes) {
  constexpr uint64_t hashed = uint64_t{1} << 63;
  if (bytes.size() < sizeof(RowKey)) {
    std::array<char, sizeof(RowKey)> padded{};
    std::ranges::copy(bytes, padded.begin());
    return std::bit_cast<RowKey>(padded);
  }
  static const auto seed = static_cast<uint64_t>(random_positive());
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return {hash.low64, hash.high64 | hashed};
}

std::optional<Int128> order_of_real(double value) {
  if (std::isnan(value)) return std::nullopt;
  const auto bits = std::bit_cast<int64_t>(std::fabs(value));
  return value < 0 ? -bits : bits;
}

class MappedRows final : public RowSource {
 public:
  MappedRows(RowSource& source, Columns columns, BatchMap map)
      : source_(source), columns_(std::move(columns)), map_(std::move(map)) {}

  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return source_.parts(); }

  Status read(size_t part, const BatchSink& sink) override {
    int64_t next_row = 0;
    return source_.read(part, [&](const Batch& batch) -> Status {
      const Batch mapped = WEIR_TRY(map_(batch, part, next_row));
      next_row += batch->num_rows();
      return mapped->num_rows() == 0 ? Status() : sink(mapped);
    });
  }

 private:
  RowSource& source_;
  Columns columns_;
  BatchMap map_;
};

}  // namespace

RowEvent event_at(const arrow::RecordBatch& batch, int64_t row) {
  return static_cast<RowEvent>(batch.column_data().back()->GetValues<int32_t>(1)[row]);
}

uint64_t RowKey::hash() const {
  constexpr uint64_t odd = 0x9E3779B97F4A7C15;
  const UInt128 product = UInt128{low ^ std::rotl(high * odd, 32) ^ odd} * 0xD6E8FEB86659FD93;
  const auto mixed = static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
  return (mixed ^ (mixed >> 32)) * odd;
}

std::vector<RowKey> row_keys(const arrow::RecordBatch& batch, const std::vector<int>& columns) {
  const arrow::ArrayVector& arrays = batch.columns();
  std::vector<RowKey> keys(static_cast<size_t>(batch.num_rows()));
  std::string bytes;
  for (size_t row = 0; row < keys.size(); ++row) {
    bytes.clear();
    for (const int column : columns)
      append_key_part(*arrays[static_cast<size_t>(column)], static_cast<int64_t>(row), bytes);
    keys[row] = key_of_bytes(bytes);
  }
  return keys;
}

std::optional<Int128> order_at(const arrow::Array& array, int64_t row) {
  if (array.IsNull(row)) return std::nullopt;
  const arrow::ArrayData& data = *array.data();
  switch (array.type_id()) {
    case arrow::Type::INT32:
    case arrow::Type::DATE32: return data.GetValues<int32_t>(1)[row];
    case arrow::Type::INT64:
    case arrow::Type::TIMESTAMP: return data.GetValues<int64_t>(1)[row];
    case arrow::Type::FLOAT: return order_of_real(data.GetValues<float>(1)[row]);
    case arrow::Type::DOUBLE: return order_of_real(data.GetValues<double>(1)[row]);
    case arrow::Type::DECIMAL128: {
      Int128 unscaled = 0;
      std::memcpy(&unscaled, static_cast<const arrow::Decimal128Array&>(array).GetValue(row),
                  sizeof unscaled);
      return unscaled;
    }
    default: return std::nullopt;
  }
}

Result<std::shared_ptr<arrow::Array>> take_values(const arrow::Array& array,
                                                  const std::vector<int64_t>& rows) {
  arrow::Int64Builder indices;
  WEIR_TRY(checked(indices.Reserve(std::ssize(rows))));
  for (const int64_t row : rows) row < 0 ? indices.UnsafeAppendNull() : indices.UnsafeAppend(row);
  return checked(arrow::compute::Take(array, *WEIR_TRY(checked(indices.Finish()))));
}

Result<Batch> take_rows(const arrow::RecordBatch& batch, const std::vector<int64_t>& rows) {
  arrow::ArrayVector arrays;
  for (const auto& column : batch.columns()) arrays.push_back(WEIR_TRY(take_values(*column, rows)));
  return arrow::RecordBatch::Make(batch.schema(), std::ssize(rows), std::move(arrays));
}

std::unique_ptr<RowSource> map_rows(RowSource& source, Columns columns, BatchMap map) {
  return std::make_unique<MappedRows>(source, std::move(columns), std::move(map));
}

void FedRows::add_parts(RowSource& source) {
  for (size_t part = 0; part < source.parts(); ++part)
    add([&source, part](const BatchSink& sink) { return source.read(part, sink); });
}

}  // namespace weir
