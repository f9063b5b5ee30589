#include "pipeline/definition_change.h"

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "pipeline/column_change.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

/// The columns that are written, as far as the definition knows their types.
Columns typed_columns(const Definition& definition) {
  if (!definition.destination_fields.empty()) return definition.destination_fields;
  if (definition.transformation.reshapes()) return {};
  Columns fields = definition.source.fields;
  std::erase_if(fields, [&](const Column& field) {
    return std::ranges::contains(definition.source.untyped, field.name);
  });
  return fields;
}

/// Whether `from` widens to `to` whatever the values are.
bool always_widens(const ColumnType& from, const ColumnType& to) {
  if (from.is_text() && to.kind == TypeKind::string) return true;
  const bool is_real = from.kind == TypeKind::real || from.kind == TypeKind::double_precision;
  const bool outgrows_double = from.kind == TypeKind::bigint || from.size > 15;
  const bool depends_on_values = (is_real && to.kind == TypeKind::decimal) ||
                                 (outgrows_double && to.kind == TypeKind::double_precision);
  return can_widen(from, to) && !depends_on_values;
}

Status check_types(const Definition& current, const Definition& given) {
  const bool replaces_every_file = !given.target->traits().has_schema &&
                                   given.mode() == WriteMode::overwrite &&
                                   given.writing.partition_by.empty();
  if (replaces_every_file) return {};
  const Columns before = current.transformation.reshapes() && current.destination_fields.empty()
                             ? current.source.transformed
                             : typed_columns(current);
  for (const Column& column : typed_columns(given)) {
    const auto old = find_column(before, column.name);
    if (!old || before[*old].type == column.type) continue;
    const ColumnType& from = before[*old].type;
    if (Status kept = check_partition_change(given, before[*old], column.type); !kept)
      return fail(ErrorKind::invalid, kept.error().message, kept.error().fix);
    if (always_widens(from, column.type) && given.target->widens(from, column.type)) continue;
    return fail(ErrorKind::invalid,
                fmt("column {} is {} in the table, and a load cannot change that to {}",
                    column.name, to_string(from), to_string(column.type)),
                fmt("Convert the stored values first with `weir table retype {} {}`.",
                    shell_word(current.name),
                    shell_word(fmt("{}={}", column.name, to_string(column.type)))));
  }
  return {};
}

/// A definition from before a rename would start an empty column under the old name.
Status check_former_names(const Definition& current, const Definition& given) {
  const auto declares = [&](const std::string& name) {
    return find_column(given.destination_fields, name) ||
           (find_column(given.source.fields, name) &&
            !std::ranges::contains(given.source.inferred, name));
  };
  for (const auto& [former, name] : current.source.former_names) {
    if (!declares(former) || declares(name) || find_column(current.source.fields, former)) continue;
    return fail(
        ErrorKind::invalid, fmt("column {} has been renamed to {}", former, name),
        fmt("Call it {} in the definition, or rename it back with `weir table rename-column "
            "{} {} {}`.",
            name, shell_word(current.name), name, former));
  }
  return {};
}

}  // namespace

Status check_change_over_rows(const Definition& current, const Definition& given) {
  if (!given.target->keeps_table(current, given)) return {};
  WEIR_TRY(check_former_names(current, given));
  if (current.writing.partition_by == given.writing.partition_by)
    return check_types(current, given);
  return fail(
      ErrorKind::invalid,
      fmt("destination.{}.partitionBy: the partitions of a table that has data cannot change",
          given.target->block()),
      "Use a new prefixKey, set deleteBeforeWrite for one run, or reset the pipeline first.");
}

}  // namespace weir::pipeline
