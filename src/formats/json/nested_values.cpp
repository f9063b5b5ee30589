#include "formats/json/nested_values.h"

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/buffer_builder.h>
#include <arrow/type.h>

#include <algorithm>
#include <set>

#include "base/assert.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/json/json_block.h"
#include "formats/json/json_items.h"
#include "formats/json/shape.h"
#include "formats/limits.h"
#include "formats/typing/numbers.h"
#include "model/arrow.h"

namespace weir::formats {
namespace {

/// Each object takes a cell for each field of its struct, however few keys it has.
constexpr size_t most_struct_cells = size_t{1} << 25;

/// Converts a column level by level: the values of each field, or the items of all the lists,
/// become cells that are converted in their turn.
class NestedConverter {
 public:
  NestedConverter(const ColumnRequest& request, const Notation& notation, bool finds_all_bad_cells)
      : request_(request), notation_(notation), finds_all_bad_cells_(finds_all_bad_cells) {}

  /// `type` must be a part of the request's own. The array is never cut short.
  Result<Converted> convert_at(std::span<const Cell> cells, const ColumnType& type,
                               const std::string& path) {
    if (!type.is_nested()) return convert_scalars(cells, type, path);
    Level level{cells, type, path, arrow::ArrayData::Make(arrow_type(type), std::ssize(cells))};
    arrow::TypedBufferBuilder<bool> is_valid;
    WEIR_TRY(checked(is_valid.Reserve(std::ssize(cells))));
    for (size_t row = 0; row < cells.size(); ++row) is_valid.UnsafeAppend(fits(level, row));
    level.data->null_count = is_valid.false_count();
    level.data->buffers = {WEIR_TRY(checked(is_valid.Finish()))};
    WEIR_TRY(type.kind == TypeKind::structure ? add_fields(level) : add_items(level));
    return Converted{arrow::MakeArray(level.data), std::move(level.bad_cells)};
  }

 private:
  struct Level {
    std::span<const Cell> cells;
    const ColumnType& type;
    const std::string& path;
    std::shared_ptr<arrow::ArrayData> data;
    std::vector<BadCell> bad_cells;
  };

  static bool has_shape_of(const Cell& cell, const ColumnType& type) {
    if (type.kind == TypeKind::map && type.members[0].type.kind != TypeKind::string) return false;
    return type.kind == TypeKind::array ? is_json_array(cell) : is_json_object(cell);
  }

  bool fits(Level& level, size_t row) const {
    const Cell& cell = level.cells[row];
    if (has_shape_of(cell, level.type)) return true;
    if (!cell.quoted && cell.size == 0) return false;
    const char* wanted = level.type.kind == TypeKind::array ? "an array" : "an object";
    // A typed file's cell has another form where JSON could not say all that it holds.
    const bool is_other = cell.form != Form::json && cell.form != Form::string &&
                          cell.text().find_first_of("{[") == 0;
    refuse(level, row,
           is_other || level.type.kind == TypeKind::map
               ? fmt("is not of the type {}", to_string(level.type))
               : fmt("is not {}, as the column's type has there", wanted));
    return false;
  }

  void refuse(Level& level, size_t row, std::string problem, std::string_view advice = {}) const {
    if (!finds_all_bad_cells_ && !level.bad_cells.empty()) return;
    std::string fix =
        fmt("{}Correct the value, or keep JSON text there: with --type {} in a new pipeline, and "
            "else with `weir table retype`.",
            advice, shell_word(type_argument(request_.column, level.type, "string")));
    level.bad_cells.push_back({row,
                               {ErrorKind::bad_data, std::move(problem), std::move(fix)},
                               level.path,
                               std::string(level.cells[row].text())});
  }

  void refuse_key(Level& level, size_t row, std::string_view key) const {
    const auto alike =
        std::ranges::find(level.type.members, unicode_lower(key),
                          [](const Column& field) { return unicode_lower(field.name); });
    std::string reason = "cannot become a field of its struct";
    std::string advice =
        fmt("A struct takes no key that is empty or has a dot, and no more than {} keys. ",
            most_struct_fields);
    if (alike != level.type.members.end()) {
      reason = fmt("differs only in case from the field {}", in_quotes(alike->name));
      advice.clear();
    } else if (request_.origin == Origin::declared) {
      reason = "its declared type lacks";
      advice = "Add the field to the type, or pass --on-new-column ignore to leave it out. ";
    }
    refuse(level, row, fmt("has the key {}, which {}", in_quotes(key), reason), advice);
  }

  Result<Converted> convert_scalars(std::span<const Cell> cells, const ColumnType& type,
                                    const std::string& path) const {
    const ColumnRequest request{.column = {path, type},
                                .origin = request_.origin,
                                .type_argument = [&](std::string_view wanted) {
                                  return type_argument(request_.column, type, wanted);
                                }};
    Converted converted = WEIR_TRY(convert(cells, request, notation_, finds_all_bad_cells_));
    if (request_.origin == Origin::guessed && !type.is_text()) {
      // The guess would have been text, had it seen a string that reads as null here.
      for (int64_t row = 0; row < converted.array->length() && converted.bad_cells.empty(); ++row) {
        const Cell& cell = cells[static_cast<size_t>(row)];
        if (cell.form == Form::string && (type.is_number() || converted.array->IsNull(row))) {
          converted.bad_cells.push_back(
              {static_cast<size_t>(row),
               {ErrorKind::wrong_guess, fmt("is not a valid {}", to_string(type))}});
        }
      }
    }
    for (BadCell& bad : converted.bad_cells) {
      bad.path = path;
      bad.value = cells[bad.row].text();
    }
    if (converted.array->length() < std::ssize(cells))
      converted.array =
          WEIR_TRY(checked(arrow::MakeArrayOfNull(arrow_type(type), std::ssize(cells))));
    return converted;
  }

  /// Puts the values of one row's object among those of their fields.
  void split_object(Level& level, size_t row, std::vector<std::vector<Cell>>& values) {
    const Columns& fields = level.type.members;
    size_t field = SIZE_MAX;
    for (JsonItems items(level.cells[row], copies_); items.next();) {
      if (++field >= fields.size() || fields[field].name != items.key())
        field = find_column(fields, items.key()).value_or(SIZE_MAX);
      if (field == SIZE_MAX) {
        // A struct does not tell an absent key from a null, so leaving one out loses nothing.
        const bool is_harmless = request_.origin == Origin::declared && !items.value().quoted;
        if (request_.ignores_new_fields || is_harmless) continue;
        refuse_key(level, row, items.key());
        return;
      }
      if (values[field].size() > row) {
        refuse(level, row, fmt("has the key {} twice", in_quotes(items.key())));
        return;
      }
      values[field].resize(row);
      values[field].push_back(items.value());
    }
  }

  Status add_fields(Level& level) {
    const Columns& fields = level.type.members;
    if (level.cells.size() * fields.size() > most_struct_cells) {
      return fail(ErrorKind::unsupported,
                  fmt("column {}: a row has too many objects for a struct of {}", level.path,
                      count_of(std::ssize(fields), "field")),
                  fmt("Keep JSON text there, with --type {} in a new pipeline.",
                      shell_word(type_argument(request_.column, level.type, "string"))));
    }
    std::vector<std::vector<Cell>> values(
        fields.size());  // Each ends with the last row that had it.
    for (size_t row = 0; row < level.cells.size(); ++row) {
      if (is_json_object(level.cells[row])) split_object(level, row, values);
    }
    for (size_t i = 0; i < fields.size(); ++i) {
      std::vector<Cell> cells = std::move(values[i]);
      cells.resize(level.cells.size());
      Converted inner = WEIR_TRY(
          convert_at(cells, fields[i].type, member_path(level.path, level.type, fields[i])));
      level.data->child_data.push_back(inner.array->data());
      level.bad_cells.append_range(std::move(inner.bad_cells));
    }
    return {};
  }

  /// For an array or a map.
  Status add_items(Level& level) {
    const bool is_map = level.type.kind == TypeKind::map;
    std::vector<int32_t> starts = {0};
    std::vector<Cell> keys;
    std::vector<Cell> values;
    for (size_t row = 0; row < level.cells.size(); ++row) {
      if (has_shape_of(level.cells[row], level.type)) {
        std::set<std::string_view> seen;
        for (JsonItems items(level.cells[row], copies_); items.next();) {
          values.push_back(items.value());
          if (is_map) keys.push_back(Cell::of(items.key(), Form::string));
          if (is_map && !seen.insert(items.key()).second)
            refuse(level, row, fmt("has the key {} twice", in_quotes(items.key())));
        }
      }
      starts.push_back(static_cast<int32_t>(values.size()));
    }
    const Column& member = level.type.members.back();
    Converted inner =
        WEIR_TRY(convert_at(values, member.type, member_path(level.path, level.type, member)));
    for (BadCell& bad : inner.bad_cells) {
      bad.row =
          std::ranges::upper_bound(starts, static_cast<int32_t>(bad.row)) - starts.begin() - 1;
      level.bad_cells.push_back(std::move(bad));
    }
    std::shared_ptr<arrow::ArrayData> items = inner.array->data();
    if (is_map) {
      const Converted names = WEIR_TRY(convert(keys, {}, notation_, false));
      items = arrow::ArrayData::Make(level.data->type->field(0)->type(), std::ssize(keys),
                                     {nullptr}, {names.array->data(), items}, 0);
    }
    level.data->buffers.push_back(arrow::Buffer::FromVector(std::move(starts)));
    level.data->child_data = {items};
    return {};
  }

  const ColumnRequest& request_;
  const Notation& notation_;
  bool finds_all_bad_cells_;
  JsonItems::Copies copies_;
};

}  // namespace

Result<Converted> convert_nested(std::span<const Cell> cells, const ColumnRequest& request,
                                 const Notation& notation, bool finds_all_bad_cells) {
  WEIR_ASSERT(request.column.type.is_nested());
  std::vector<Cell> parsed(cells.begin(), cells.end());
  JsonItems::Copies copies;
  for (Cell& cell : parsed) {
    if (cell.form != Form::written || (cell.size == 0 && !cell.quoted)) continue;
    if (is_null_word(trim_value(cell.text()))) {
      cell = {};
    } else if (auto json = compact_json(cell.text())) {
      cell = Cell::of(copies.emplace_back(*std::move(json)), Form::json);
    }
  }
  Converted converted = WEIR_TRY(NestedConverter(request, notation, finds_all_bad_cells)
                                     .convert_at(parsed, request.column.type, request.column.name));
  std::ranges::stable_sort(converted.bad_cells, {}, &BadCell::row);
  // Only a look at every row shows how far a type that nobody declared has to grow.
  for (BadCell& bad : converted.bad_cells) {
    if (request.origin != Origin::declared) bad.error.kind = ErrorKind::wrong_guess;
  }
  return converted;
}

}  // namespace weir::formats
