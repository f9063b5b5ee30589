#include <re2/re2.h>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "databricks/catalog.h"
#include "databricks/metadata/listing.h"
#include "doctor/live/trial.h"
#include "mirror/store/mirror.h"
#include "mirror/sync/sync.h"
#include "pipeline/destination.h"
#include "pipeline/target.h"

namespace weir::doctor {
namespace {

Result<databricks::TableInfo> table_of(const Trial& trial) {
  auto table = WEIR_TRY(databricks::find_table(trial.connection().workspace, trial.table()));
  if (!table) return differs("Unity Catalog does not describe the table");
  return *std::move(table);
}

Status refused_in_catalog(const Trial& trial, std::string_view prefix) {
  for (const std::string& text : trial.catalog_warnings()) {
    if (text.starts_with(prefix))
      return fail(ErrorKind::denied, std::string(trim(text.substr(prefix.size()))));
  }
  return {};
}

Status read_types(Trial& trial) {
  for (const databricks::ColumnInfo& column : WEIR_TRY(table_of(trial)).columns) {
    if (!column.known_type)
      return differs(fmt("column {} is {}, which Weir cannot read", column.name, column.type));
  }
  if (WEIR_TRY(table_of(trial)).creator == WEIR_TRY(trial.connection().workspace.identity()))
    return {};
  return differs("the table's created_by is not the identity that created it");
}

Status read_annotations(Trial& trial) {
  WEIR_TRY(refused_in_catalog(trial, "uc-sync:"));
  const std::string& marker = trial.context().settings.marker;
  const TableName& name = trial.table();
  databricks::TableInfo table = WEIR_TRY(table_of(trial));
  if (!table.comment.contains(trial.definition().name)) return differs("the comment is missing");
  if (table.properties[marker + ".pipeline"] != trial.definition().name)
    return differs("the properties are missing");
  auto tags = WEIR_TRY(
      databricks::metadata::read_tags(trial.connection().workspace, ObjectKind::table, name));
  if (tags && (*tags)[marker + "_pipeline"] == trial.definition().name) return {};
  return differs(tags ? "the tags are missing" : "the workspace has no tag API");
}

Status check_lineage(Trial& trial) { return refused_in_catalog(trial, "uc-lineage:"); }

/// Mirrors the trial's table and no other.
Result<mirror::SyncReport> sync_table(const Trial& trial) {
  const pipeline::Context& context = trial.context();
  const auto only = [](const std::string& name) {
    return mirror::FilterPattern{.includes = {RE2::QuoteMeta(name) + "$"}};
  };
  const mirror::MirrorSettings settings{.include_volumes = false,
                                        .include_functions = false,
                                        .include_models = false,
                                        .catalog_filter = only(trial.table().catalog),
                                        .schema_filter = only(trial.table().schema),
                                        .table_filter = only(trial.table().table),
                                        .lineage_days = 1};
  mirror::SyncReport report = WEIR_TRY(mirror::sync(
      context, {.secret = destinations::databricks_target(trial.definition()).credentials_secret,
                .settings = settings}));
  if (report.failure) return fail(*report.failure);
  if (!report.catalogs.empty() && report.catalogs.front().over_rest)
    return differs("information_schema could not be read. " + join(report.warnings, " "));
  return report;
}

Result<CatalogObject> mirrored_table(const Trial& trial) {
  WEIR_TRY(sync_table(trial));
  const mirror::Mirror mirror(
      trial.context().database,
      destinations::databricks_target(trial.definition()).credentials_secret);
  auto found = WEIR_TRY(mirror.table(trial.table()));
  if (!found) return differs("a sync did not find the table");
  return std::move(found->object);
}

Status mirror_table(Trial& trial) {
  const CatalogObject mirrored = WEIR_TRY(mirrored_table(trial));
  const size_t columns = WEIR_TRY(table_of(trial)).columns.size();
  if (mirrored.columns.size() != columns)
    return differs(fmt("the mirror has {} of the {} columns", mirrored.columns.size(), columns));
  const bool has_tags = !refused_in_catalog(trial, "uc-sync:") ||
                        mirrored.tags.contains(trial.context().settings.marker + "_pipeline");
  return has_tags ? Status() : differs("the mirror lacks the table's tags");
}

Status follow_rename(Trial& trial) {
  WEIR_TRY(WEIR_TRY(pipeline::open_destination(trial.context(), trial.definition()))
               ->rename_column("note", "text"));
  const CatalogObject mirrored = WEIR_TRY(mirrored_table(trial));
  if (std::ranges::contains(mirrored.columns, std::string("text"), &CatalogColumn::name)) return {};
  return differs("the mirror still has the old name");
}

}  // namespace

std::vector<Expectation> catalog_expectations() {
  return {{"description", "Unity Catalog gives types that Weir reads, and the creator", read_types},
          {"annotations", "the comment, tags and properties read back", read_annotations},
          {"lineage", "the lineage is accepted", check_lineage},
          {"mirror", "a sync finds the table with its columns and tags", mirror_table},
          {"rename", "a column can be renamed, and the next sync sees that", follow_rename}};
}

}  // namespace weir::doctor
