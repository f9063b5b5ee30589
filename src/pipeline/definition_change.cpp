#include "pipeline/definition_change.h"

#include <algorithm>

#include "base/text.h"
#include "pipeline/input/column_plan.h"

namespace weir::pipeline {
namespace {

constexpr const char* start_afresh =
    "Use a new prefixKey, set deleteBeforeWrite for one run, or reset the pipeline first.";

/// Whether the next load writes among the files of the last.
bool keeps_files(const ObjectStoreTarget* before, const ObjectStoreTarget* after) {
  return before != nullptr && after != nullptr && before->bucket == after->bucket &&
         before->prefix == after->prefix && !after->delete_before_write;
}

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

/// No table stands behind plain files to refuse a type when the next load comes.
Status check_plain_types(const Definition& current, const Definition& given) {
  const ObjectStoreTarget& target = *given.object_store();
  const bool replaces_all = target.mode == WriteMode::overwrite && target.partition_by.empty();
  if (target.format == FileFormat::iceberg || replaces_all) return {};
  const Columns before = typed_columns(current);
  for (const Column& column : typed_columns(given)) {
    const auto old = find_column(before, column.name);
    if (!old || before[*old].type == column.type || widens(before[*old].type, column.type))
      continue;
    return fail(ErrorKind::invalid,
                fmt("column {} is {} in the pipeline's files, and cannot become {}", column.name,
                    to_string(before[*old].type), to_string(column.type)),
                start_afresh);
  }
  return {};
}

}  // namespace

Status check_format_change(const Definition& current, const Definition& given) {
  const ObjectStoreTarget* before = current.object_store();
  const ObjectStoreTarget* after = given.object_store();
  if (!keeps_files(before, after) || before->provider != after->provider ||
      before->format == after->format)
    return {};
  return fail(ErrorKind::invalid,
              fmt("destination.objectStore.fileFormat: changing from {} to {} would mix two "
                  "formats in one folder",
                  spelling(before->format), spelling(after->format)),
              "Use a new prefixKey, or set deleteBeforeWrite for one run.");
}

Status check_change_over_rows(const Definition& current, const Definition& given) {
  const ObjectStoreTarget* before = current.object_store();
  const ObjectStoreTarget* after = given.object_store();
  if (!keeps_files(before, after)) return {};
  if (before->partition_by == after->partition_by) return check_plain_types(current, given);
  return fail(
      ErrorKind::invalid,
      "destination.objectStore.partitionBy: the partitions of a table that has data cannot change",
      start_afresh);
}

}  // namespace weir::pipeline
