#include "destinations/databricks/catalog_sync.h"

#include "base/best_effort.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "destinations/databricks/lineage_publisher.h"
#include "destinations/reporting.h"
#include "pipeline/run_store.h"

namespace weir::destinations {
namespace {

/// A recreated table has none of what was sent. The lineage objects' names outlive it.
SyncRecord record_for(SyncRecord record, const databricks::TableInfo& table) {
  if (record.table_id == table.id && !table.id.empty()) return record;
  return {.own_table_id = record.own_table_id,
          .table_id = table.id,
          .source_object = record.source_object,
          .pipeline_object = record.pipeline_object};
}

/// Looks back as far as `record` leaves open, since a run that was recovered annotated nothing.
Result<std::string> last_warning(const pipeline::Context& context, const LandedRun& run,
                                 bool is_new_table, const SyncRecord& record) {
  constexpr int64_t most_runs = 500;
  const auto label = [](int64_t started_ms, const std::string& id) {
    return fmt("{} run {}", iso_instant(started_ms), id);
  };
  if (run.had_warnings) return label(run.facts.started_ms, run.facts.run_id);
  if (is_new_table || run.definition.mode() == pipeline::WriteMode::overwrite) return "";
  for (const pipeline::Run& earlier :
       WEIR_TRY(pipeline::RunStore(context.database).recent(run.definition.name, most_runs))) {
    if (record.last_warning && earlier.id == record.run_id) break;
    if (!earlier.succeeded() || earlier.written.table.name.empty()) continue;
    if (earlier.status == pipeline::RunStatus::warning)
      return label(earlier.started_ms, earlier.id);
    if (earlier.mode == pipeline::spelling(pipeline::WriteMode::overwrite)) return "";
  }
  return record.last_warning.value_or("");
}

/// Every group is tried, and the failures become one error.
Status annotate(const Connection& connection, const LandedRun& run,
                const databricks::TableInfo& table, SyncRecord& record) {
  const TableName& name = databricks_target(run.definition).name;
  std::vector<std::string> failed;
  std::optional<Error> first;
  for (const AnnotationGroup& group : plan_annotations(run, table, record)) {
    Status status;
    for (const databricks::Sql& statement : group.statements)
      status = status ? connection.warehouse.execute(statement) : status;
    if (status) {
      group.remember(record);
      continue;
    }
    const Error error = connection.workspace.with_grant(
        status.error(), databricks::statements::Grant{group.name == "tags" ? "APPLY TAG" : "MODIFY",
                                                      "TABLE",
                                                      {name.catalog, name.schema, name.table}});
    failed.push_back(group.name);
    if (!first) first = error;
    if (!first->fix.contains(error.fix)) first->fix += " " + error.fix;
  }
  if (first) return fail(first->within(fmt("the table's {} could not be set", listed(failed))));
  record.synced_ms = now_ms();
  return {};
}

/// Returns the text to keep as the step's last error.
std::string report(const pipeline::Context& context, const LandedRun& run, const char* action,
                   const Status& status, pipeline::Journal& journal) {
  std::string problem = status ? "" : status.error().describe();
  if (!status) journal.warn(fmt("uc-{}: {}", action, problem));
  audit_catalog(context, run.definition.name, action,
                status ? access::Outcome::success : access::Outcome::warning, problem);
  return problem;
}

}  // namespace

void sync_catalog(const pipeline::Context& context, const Connection& connection,
                  const LandedRun& run, const std::optional<databricks::TableInfo>& table,
                  pipeline::Journal& journal) {
  if (!wants_unity_catalog(run.definition, context.settings)) return;
  if (!context.settings.unity_catalog_sync) {
    journal.note(
        "uc-sync: the Unity Catalog sync is switched off, so nothing was annotated and no lineage "
        "published");
    return;
  }
  SyncRecord record =
      read_sync_record(context.database, run.definition.name).value_or(SyncRecord());
  const auto current =
      table ? table
            : databricks::find_table(connection.workspace, databricks_target(run.definition).name);
  Status annotated = current ? fail(ErrorKind::not_found, "the table is gone")
                             : fail(connection.workspace.with_grant(current.error()));
  if (current && *current) record = record_for(std::move(record), **current);
  const auto warned = last_warning(context, run, !table, record);
  record.last_warning = warned ? std::optional(*warned) : std::nullopt;
  if (current && *current)
    annotated = warned ? annotate(connection, run, **current, record) : fail(warned.error());
  record.sync_error = report(context, run, "sync", annotated, journal);
  record.lineage_error.clear();
  if (run.switches().lineage) {
    Status published = within("lineage could not be published",
                              publish_lineage(context, connection.workspace, run, record));
    if (!published && published.error().fix.empty() &&
        (published.error().kind == ErrorKind::unsupported ||
         published.error().kind == ErrorKind::not_found)) {
      published.error().fix =
          "If this workspace has no external lineage API, set unityCatalog.lineage to false.";
    }
    record.lineage_error = report(context, run, "lineage", published, journal);
  }
  record.run_id = run.facts.run_id;
  best_effort("recording annotations",
              save_sync_record(context.database, run.definition.name,
                               record));  // Lost, it only makes the next run send more.
}

Result<std::vector<std::string>> describe_sync(const pipeline::Context& context,
                                               const LandedRun& run,
                                               const std::optional<databricks::TableInfo>& table) {
  std::vector<std::string> steps;
  if (!wants_unity_catalog(run.definition, context.settings) ||
      !context.settings.unity_catalog_sync)
    return steps;
  const databricks::TableInfo info = table.value_or(databricks::TableInfo{});
  SyncRecord record =
      record_for(WEIR_TRY(read_sync_record(context.database, run.definition.name)), info);
  record.last_warning = WEIR_TRY(last_warning(context, run, !table, record));
  for (const AnnotationGroup& group : plan_annotations(run, info, record)) {
    for (const databricks::Sql& statement : group.statements) steps.push_back(statement.text());
  }
  if (run.switches().lineage) steps.append_range(WEIR_TRY(describe_lineage(context, run, record)));
  return steps;
}

}  // namespace weir::destinations
