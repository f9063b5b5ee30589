#include "iceberg/table/pruning.h"

#include <algorithm>

#include "base/clock.h"
#include "formats/typing/dates.h"
#include "formats/typing/numbers.h"

namespace weir::iceberg {
namespace {

using Test = Condition::Test;

/// The constant as a value of the column, where SQL would certainly take it for the same; else
/// null.
Literal value_of(const Condition::Constant& constant, const Type& type) {
  if (constant.type == TypeKind::decimal) {
    const bool is_integer = type.id == TypeId::int32 || type.id == TypeId::int64;
    const auto scaled = formats::to_scaled(constant.text, is_integer ? 18 : 38, type.scale);
    if (!scaled || (!is_integer && type.id != TypeId::decimal)) return {};
    return is_integer ? Literal(static_cast<int64_t>(*scaled)) : Literal(*scaled);
  }
  if (type.id == TypeId::string && !constant.type) return constant.text;
  int32_t days = 0;
  int64_t micros = 0;
  const bool is_date = formats::read_iso_date(constant.text, days);
  if (type.id == TypeId::date && is_date) return int64_t{days};
  // Queries run in UTC, so a time without an offset means the same for both types.
  if (type.id != TypeId::timestamp && type.id != TypeId::timestamptz) return {};
  if (is_date) return days * micros_per_day;
  return constant.type != TypeKind::date && formats::read_iso_time(constant.text, micros)
             ? Literal(micros)
             : Literal();
}

/// Whether something from `lowest` to `highest`, either of which may be unknown, can pass.
bool admits(Test test, const Literal& value, const Literal& lowest, const Literal& highest) {
  const bool reaches_down =
      is_null(lowest) || lowest < value || (lowest == value && test != Test::below);
  const bool reaches_up =
      is_null(highest) || highest > value || (highest == value && test != Test::above);
  if (test == Test::one_of) return reaches_down && reaches_up;
  return test == Test::below || test == Test::at_most ? reaches_down : reaches_up;
}

bool partition_admits(Test test, const Literal& value, const Field& column,
                      const PartitionField& field, const Literal& partition) {
  const TransformKind kind = field.transform.kind;
  if (kind == TransformKind::always_null || !is_defined_for(field.transform, column.type))
    return true;
  if (is_null(partition)) return false;
  if (kind == TransformKind::identity) return admits(test, value, partition, partition);
  const Literal wanted = apply_transform(field.transform, column.type, value);
  if (kind == TransformKind::bucket) return test != Test::one_of || wanted == partition;
  // Early Java writers put times before 1970 one unit too late, and truncating can wrap round.
  if (const auto* number = std::get_if<int64_t>(&value);
      number != nullptr && (*number < 0 || partition <= Literal(int64_t{0}) ||
                            !std::in_range<int32_t>(std::get<int64_t>(wanted))))
    return true;
  // A partition holds values on both sides of the constant.
  if (test == Test::below) test = Test::at_most;
  if (test == Test::above) test = Test::at_least;
  return admits(test, wanted, partition, partition);
}

bool file_admits(Test test, const Literal& value, const Field& column, const DataFile& file,
                 const PartitionSpec& spec) {
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    if (spec.fields[i].source_id == column.id &&
        !partition_admits(test, value, column, spec.fields[i], file.partition[i]))
      return false;
  }
  const auto nulls = file.null_counts.find(column.id);
  if (nulls != file.null_counts.end() && nulls->second == file.record_count) return false;
  const auto [lowest, highest] = bounds_of(file, column);
  return admits(test, value, lowest, highest);
}

}  // namespace

void prune(std::vector<ScanTask>& tasks, const TableMetadata& table, const Schema& schema,
           const std::vector<Condition>& conditions) {
  for (const Condition& condition : conditions) {
    const Field* column = schema.find(condition.column);
    if (column == nullptr) continue;
    std::vector<Literal> values;
    values.reserve(condition.values.size());
    for (const Condition::Constant& constant : condition.values)
      values.push_back(value_of(constant, column->type));
    if (std::ranges::any_of(values, is_null)) continue;
    std::erase_if(tasks, [&](const ScanTask& task) {
      return std::ranges::none_of(values, [&](const Literal& value) {
        return file_admits(condition.test, value, *column, task.file,
                           *table.find_spec(task.file.spec_id));
      });
    });
  }
}

}  // namespace weir::iceberg
