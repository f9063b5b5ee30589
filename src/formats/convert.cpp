#include "formats/convert.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/builder_time.h>
#include <arrow/util/decimal.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/dates.h"
#include "formats/numbers.h"
#include "formats/survey.h"
#include "formats/value_reader.h"
#include "model/arrow.h"

namespace weir::formats {
namespace {

using Converted = std::expected<std::shared_ptr<arrow::Array>, BadCell>;

Converted bad_cell(size_t row, Error error) {
  return std::unexpected(BadCell{row, std::move(error)});
}

Converted empty_key(size_t row) {
  return bad_cell(row, {ErrorKind::bad_data, "is null, and this column is a key",
                        "Give every row a key, or remove the row."});
}

Converted finish(arrow::ArrayBuilder& builder) {
  auto array = checked(builder.Finish());
  return array ? *std::move(array) : bad_cell(0, array.error());
}

/// `quick` takes the usual spelling and returns false for all else, which `careful` then reads.
template <class Builder, class Value>
Converted convert_typed(std::span<const Cell> cells, const ColumnRequest& request, auto quick,
                        auto careful) {
  Builder builder(arrow_type(request.column.type), arrow::default_memory_pool());
  if (auto room = checked(builder.Reserve(std::ssize(cells))); !room)
    return bad_cell(0, room.error());
  for (size_t row = 0; row < cells.size(); ++row) {
    Value value{};
    if (!quick(cells[row].text(), value)) {
      const std::string_view text = cells[row].size == 0 ? "" : trim_value(cells[row].text());
      if (is_null_word(text)) {
        if (request.is_key) return empty_key(row);
        builder.UnsafeAppendNull();
        continue;
      }
      const auto read = careful(text);
      if (!read) return bad_cell(row, read.error());
      value = static_cast<Value>(*read);
    }
    builder.UnsafeAppend(value);
  }
  return finish(builder);
}

Converted convert_text(std::span<const Cell> cells, const ColumnRequest& request) {
  const auto limit = static_cast<size_t>(request.column.type.size);
  int64_t bytes = 0;
  for (const Cell& cell : cells) bytes += cell.size;
  arrow::StringBuilder builder;
  if (auto room = checked(builder.Reserve(std::ssize(cells)) & builder.ReserveData(bytes)); !room) {
    return bad_cell(0, room.error());
  }
  for (size_t row = 0; row < cells.size(); ++row) {
    const Cell& cell = cells[row];
    if (cell.size == 0 && !cell.quoted) {
      if (request.is_key) return empty_key(row);
      builder.UnsafeAppendNull();
    } else if (limit > 0 && cell.size > limit && count_code_points(cell.text()) > limit) {
      return bad_cell(
          row, {ErrorKind::bad_data, fmt("is too long for {}", to_string(request.column.type)),
                "Shorten it, or give the column the type string in the definition."});
    } else {
      builder.UnsafeAppend(cell.data, static_cast<int32_t>(cell.size));
    }
  }
  return finish(builder);
}

template <class Builder, class Value>
Converted convert_integers(std::span<const Cell> cells, const ColumnRequest& request,
                           const ValueReader& reader) {
  const int64_t largest = reader.largest_integer();
  return convert_typed<Builder, Value>(
      cells, request,
      [largest](std::string_view text, Value& value) {
        int64_t wide = 0;
        if (!read_simple_number(text, 0, wide) || wide > largest || wide < -largest) return false;
        value = static_cast<Value>(wide);
        return true;
      },
      [&](std::string_view text) { return reader.integer(text); });
}

Converted convert_decimals(std::span<const Cell> cells, const ColumnRequest& request,
                           const ValueReader& reader, bool point) {
  const int scale = request.column.type.scale;
  int64_t bound = 1;
  for (int i = 0; i < std::min(request.column.type.size, 18); ++i) bound *= 10;
  return convert_typed<arrow::Decimal128Builder, arrow::Decimal128>(
      cells, request,
      [=](std::string_view text, arrow::Decimal128& value) {
        int64_t scaled = 0;
        if (!point || !read_simple_number(text, scale, scaled) || std::abs(scaled) >= bound)
          return false;
        value = scaled;
        return true;
      },
      [&](std::string_view text) {
        return reader.decimal(text).transform([](Int128 scaled) {
          return arrow::Decimal128(static_cast<int64_t>(scaled >> 64),
                                   static_cast<uint64_t>(scaled));
        });
      });
}

/// Plain digits with a point, few enough before it for a double to keep them all.
bool read_simple_double(std::string_view text, double& value) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const size_t whole = std::ranges::find_if_not(digits, is_digit) - digits.begin();
  if (whole == 0 || whole > 15 || (whole > 1 && digits[0] == '0')) return false;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  return error == std::errc() && end == text.end();
}

}  // namespace

Converted convert(std::span<const Cell> cells, const ColumnRequest& request,
                  const Notation& notation) {
  const ValueReader reader(request, notation);
  const bool point = notation.decimal_mark != DecimalMark::comma;
  const auto never = [](std::string_view, auto&) { return false; };
  const auto real = [&](std::string_view text) { return reader.real(text); };
  const auto moment = [&](std::string_view text) { return reader.moment(text); };
  switch (request.column.type.kind) {
    case TypeKind::boolean:
      return convert_typed<arrow::BooleanBuilder, bool>(
          cells, request, never, [&](std::string_view text) { return reader.boolean(text); });
    case TypeKind::tinyint:
    case TypeKind::smallint:
    case TypeKind::integer:
      return convert_integers<arrow::Int32Builder, int32_t>(cells, request, reader);
    case TypeKind::bigint:
      return convert_integers<arrow::Int64Builder, int64_t>(cells, request, reader);
    case TypeKind::real:
      return convert_typed<arrow::FloatBuilder, float>(cells, request, never, real);
    case TypeKind::double_precision:
      return convert_typed<arrow::DoubleBuilder, double>(
          cells, request,
          [point](std::string_view text, double& value) {
            return point && read_simple_double(text, value);
          },
          real);
    case TypeKind::decimal: return convert_decimals(cells, request, reader, point);
    case TypeKind::date:
      return convert_typed<arrow::Date32Builder, int32_t>(cells, request, read_iso_date, moment);
    case TypeKind::timestamp:
      return convert_typed<arrow::TimestampBuilder, int64_t>(cells, request, read_iso_time, moment);
    case TypeKind::timestamptz:
      return convert_typed<arrow::TimestampBuilder, int64_t>(cells, request, never, moment);
    default: return convert_text(cells, request);
  }
}

}  // namespace weir::formats
