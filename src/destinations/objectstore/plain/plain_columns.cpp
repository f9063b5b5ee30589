#include "destinations/objectstore/plain/plain_columns.h"

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "destinations/objectstore/plain/hive_layout.h"
#include "destinations/objectstore/plain/plain_copies.h"
#include "destinations/objectstore/plain/plain_files.h"
#include "destinations/objectstore/plain/plain_intent.h"
#include "iceberg/table/evolution.h"
#include "pipeline/column_change.h"

namespace weir::destinations {
namespace {

bool is_partition(const TableSite& site, const std::string& name) {
  return std::ranges::contains(site.definition.writing.partition_by, name, &PartitionBy::column);
}

/// A partition's values are in the names of folders, where an overwrite looks for them.
Status check_partition_types(const TableSite& site, const Columns& columns) {
  const Columns& saved = site.definition.written_fields();
  for (const Column& column : columns) {
    const auto old = find_column(saved, column.name);
    if (!old || !is_partition(site, column.name) ||
        std::ranges::contains(site.definition.source.untyped, column.name))
      continue;
    WEIR_TRY(pipeline::check_partition_change(site.definition, saved[*old], column.type));
  }
  return {};
}

/// Whether files with `stored` can stay beside files with `columns`; an error where not even a
/// rewrite would do.
Result<bool> needs_rewrite(const Columns& stored, const Columns& columns) {
  const iceberg::TableMetadata table =
      iceberg::initial_metadata({.schema = iceberg::schema_for(stored)});
  const auto next = WEIR_TRY(iceberg::evolve_schema(table, columns));
  return next && !iceberg::replaced_columns(table.schema(), *next).empty();
}

/// Those of `columns` that `newest` cannot stay beside.
Result<Columns> outgrown_columns(TableSite& site, const std::string& newest,
                                 const Columns& columns) {
  WEIR_TRY(check_partition_types(site, columns));
  const auto stored = plain_file_columns(site, newest);
  // A damaged file is no reason to hold up later ones.
  if (!stored && stored.error().kind == ErrorKind::invalid) return Columns();
  if (!stored) return fail(stored.error());
  Columns outgrown;
  for (const Column& column : columns) {
    if (WEIR_TRY(needs_rewrite(*stored, {column}))) outgrown.push_back(column);
  }
  return outgrown;
}

Result<pipeline::Altered> rewrite_all(TableSite& site, const pipeline::ColumnChange& change,
                                      bool only_checks) {
  WEIR_TRY(settle_replacement(site));
  const std::vector<std::string> old = WEIR_TRY(list_plain_files(site));
  const auto scratch = WEIR_TRY(Scratch::create(site.context.settings.temporary_folder));
  const std::vector<LocalFile> copies = WEIR_TRY(copy_plain_files(site, old, change, *scratch));
  pipeline::Altered altered{.table = {.location = site.location}};
  if (only_checks) return altered;
  if (WEIR_TRY(list_plain_files(site)) != old)
    return fail(ErrorKind::conflict, "the files changed while they were being rewritten",
                "Try again.");
  WEIR_TRY(replace_plain_files(site, copies, old));
  altered.files_rewritten = std::ssize(old);
  return altered;
}

}  // namespace

Result<std::optional<Columns>> stored_plain_columns(TableSite& site) {
  const std::vector<std::string> files = WEIR_TRY(list_plain_files(site));
  if (files.empty()) return std::nullopt;
  Columns columns = WEIR_TRY(plain_file_columns(site, files.back()));
  const Columns& saved = site.definition.written_fields();
  for (const std::string& name : hive_columns(files.back().substr(site.location.size()))) {
    const auto known = find_column(saved, name);
    columns.push_back(known ? saved[*known] : Column{name});
  }
  return columns;
}

Result<std::vector<LocalFile>> widen_plain_files(TableSite& site,
                                                 const std::vector<std::string>& kept,
                                                 const Columns& columns, Scratch& scratch) {
  if (kept.empty()) return {};
  const Columns outgrown = WEIR_TRY(outgrown_columns(site, kept.back(), columns));
  if (outgrown.empty()) return {};
  return copy_plain_files(site, kept, {.types = outgrown}, scratch);
}

Result<std::vector<std::string>> describe_plain_widening(TableSite& site, const Columns& columns) {
  std::vector<std::string> steps;
  if (site.definition.writing.mode == pipeline::WriteMode::overwrite &&
      site.definition.writing.partition_by.empty())
    return steps;
  const std::vector<std::string> files = WEIR_TRY(list_plain_files(site));
  if (files.empty()) return steps;
  for (const Column& column : WEIR_TRY(outgrown_columns(site, files.back(), columns))) {
    steps.push_back(fmt("change column {} to {}, and rewrite the files that stay", column.name,
                        to_string(column.type)));
  }
  return steps;
}

Result<pipeline::Altered> retype_plain_columns(TableSite& site, const Columns& columns) {
  WEIR_TRY(check_partition_types(site, columns));
  const Columns stored = WEIR_TRY(stored_plain_columns(site)).value_or(Columns());
  pipeline::ColumnChange change{.declares_types = true};
  bool only_checks = true;
  for (const Column& column : columns) {
    const auto old = find_column(stored, column.name);
    if (!old || is_partition(site, column.name) || stored[*old].type == column.type) continue;
    change.types.push_back(column);
    only_checks = only_checks && pipeline::is_stored_alike(stored[*old].type, column.type);
  }
  if (change.types.empty()) return pipeline::Altered{.table = {.location = site.location}};
  return rewrite_all(site, change, only_checks);
}

Result<pipeline::Altered> rename_plain_column(TableSite& site, const std::string& from,
                                              const std::string& to) {
  return rewrite_all(site, {.old_name = from, .new_name = to}, /*only_checks=*/false);
}

}  // namespace weir::destinations
