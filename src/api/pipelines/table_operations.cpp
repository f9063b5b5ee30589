#include <ranges>

#include "api/loading/run_json.h"
#include "api/pipelines/operations.h"
#include "api/times.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "pipeline/definition_store.h"
#include "pipeline/lifecycle.h"
#include "pipeline/recovery.h"
#include "pipeline/target.h"

namespace weir::api {
namespace {

Json snapshot_json(const pipeline::SnapshotInfo& snapshot, const std::string& marker) {
  TextMap summary = snapshot.summary;
  Json json = {{"snapshotId", std::to_string(snapshot.id)},
               {"committedAt", iso_instant(snapshot.committed_ms)},
               {"operation", summary["operation"]},
               {"current", snapshot.is_current},
               {"sequenceNumber", snapshot.sequence_number}};
  if (snapshot.parent) json["parentId"] = std::to_string(*snapshot.parent);
  put_if_set(json, "totalRecords", parse_integer(summary["total-records"]));
  put_unless_empty(json, "runId", summary[marker + ".runId"]);
  json["summary"] = snapshot.summary;
  return json;
}

Result<Reply> snapshots(const Call& call) {
  pipeline::settle_abandoned_runs(call.context);
  const auto definition =
      WEIR_TRY(pipeline::DefinitionStore(call.context.database).get(call.input["pipeline"].text()));
  const pipeline::Snapshots found =
      WEIR_TRY(WEIR_TRY(definition.target->open(call.context, definition))->snapshots());
  Json body = {
      {"pipeline", definition.name},
      {"snapshots",
       json_array(found.all | std::views::reverse, [&](const pipeline::SnapshotInfo& snapshot) {
         return snapshot_json(snapshot, call.context.settings.marker);
       })}};
  if (found.table) body["table"] = to_json(*found.table);
  body["warnings"] = found.warnings;
  return Reply::of(std::move(body));
}

Reply upkeep_reply(const Call& call, const pipeline::Upkeep& upkeep, const Json& figures) {
  Json body = {{"pipeline", call.input["pipeline"].text()},
               {"table", to_json(upkeep.table)},
               {"warnings", upkeep.warnings}};
  body.update(figures);
  return Reply::of(std::move(body));
}

Result<Reply> compact(const Call& call) {
  const auto upkeep = WEIR_TRY(pipeline::maintain_table(call.context, call.input["pipeline"].text(),
                                                        &pipeline::Destination::compact));
  return upkeep_reply(
      call, upkeep, {{"rewrittenFiles", upkeep.files_removed}, {"addedFiles", upkeep.files_added}});
}

Result<Reply> expire(const Call& call) {
  const int64_t age_ms = WEIR_TRY(parse_age(call.input["olderThan"].text()));
  const auto upkeep = WEIR_TRY(pipeline::maintain_table(
      call.context, call.input["pipeline"].text(),
      [&](pipeline::Destination& table) { return table.expire(now_ms() - age_ms); }));
  return upkeep_reply(call, upkeep,
                      {{"expiredSnapshots", upkeep.snapshots_removed},
                       {"deletedFiles", upkeep.files_removed},
                       {"orphanedFiles", upkeep.orphans_removed}});
}

Result<Reply> rollback(const Call& call) {
  const int64_t snapshot = *WEIR_TRY(snapshot_id(call.input));
  const auto upkeep = WEIR_TRY(pipeline::maintain_table(
      call.context, call.input["pipeline"].text(),
      [&](pipeline::Destination& table) { return table.roll_back(snapshot); }));
  return upkeep_reply(call, upkeep, {{"typeChanges", upkeep.type_changes}});
}

}  // namespace

Result<std::optional<int64_t>> snapshot_id(const JsonReader& input) {
  if (!input["snapshot"].present()) return std::nullopt;
  if (const auto id = parse_integer(input["snapshot"].text())) return id;
  return fail(ErrorKind::usage, "snapshot: is not a snapshot's id", "See `weir table snapshots`.");
}

std::vector<Operation> table_operations() {
  using enum ParameterKind;
  const Parameter name = pipeline_parameter();
  const auto upkeep = [](const char* figures) {
    return fmt("{pipeline: string, table: map<string>, warnings: string[], {}}", figures);
  };
  return {
      {.command = "table snapshots",
       .summary = "List a table's snapshots, newest first",
       .parameters = {name},
       .capability = "pipeline:read",
       .route = "GET /api/v1/table/snapshots",
       .tool = "list_snapshots",
       .handler = snapshots,
       .result =
           "{pipeline: string, snapshots: Snapshot{snapshotId: string, committedAt: string, "
           "operation: "
           "string, current: boolean, sequenceNumber: integer, parentId?: string, totalRecords?: "
           "integer, runId?: string, summary: map<string>}[], table?: map<string>, warnings: "
           "string[]}",
       .guidance = "For Iceberg pipelines. query_objectstore can read the table as it was at one."},
      {.command = "table compact",
       .summary = "Rewrite small files into large ones",
       .details = "Rows do not change. The old files stay until their snapshots expire.",
       .parameters = {name},
       .effect = Effect::writes,
       .capability = "pipeline:update",
       .route = "POST /api/v1/table/compact",
       .tool = "compact_table",
       .handler = compact,
       .result = upkeep("rewrittenFiles: integer, addedFiles: integer"),
       .guidance = "Use it when many small loads have made an Iceberg table slow to query. Rows do "
                   "not change.",
       .audit = "pipeline/compact"},
      {.command = "table expire",
       .summary = "Remove old snapshots, and the files that only they need",
       .details = "The current snapshot always stays. Files that nothing refers to go too, once "
                  "they are that "
                  "old\nand at least a day.",
       .parameters = {name, {"olderThan", text, "--older-than AGE", "Such as 12h or 7d", true}},
       .effect = Effect::discards,
       .capability = "pipeline:delete",
       .route = "POST /api/v1/table/expire",
       .tool = "expire_snapshots",
       .handler = expire,
       .result = upkeep("expiredSnapshots: integer, deletedFiles: integer, orphanedFiles: integer"),
       .guidance = "It frees storage. The current rows stay, but the table cannot be rolled back "
                   "that far again.",
       .audit = "pipeline/expire"},
      {.command = "table rollback",
       .summary = "Make an earlier snapshot the current one",
       .details = "Later snapshots stay until they expire, so a rollback can be undone by another.",
       .parameters = {name, {"snapshot", text, "--snapshot ID", "A snapshot's id", true}},
       .effect = Effect::discards,
       .capability = "pipeline:update",
       .route = "POST /api/v1/table/rollback",
       .tool = "rollback_table",
       .handler = rollback,
       .result = upkeep("typeChanges: string[]"),
       .guidance =
           "Use it to undo a bad load into an Iceberg table. Take the id from list_snapshots.",
       .audit = "pipeline/rollback"}};
}

}  // namespace weir::api
