#include "api/mirror/operations.h"
#include "base/clock.h"
#include "base/json.h"
#include "mirror/sync/sync.h"

namespace weir::api {
namespace {

constexpr const char* sync_shape =
    "SyncResult{secret: string, mode: 'full'|'incremental', status: 'success'|'warning'|'error', "
    "dryRun?: boolean, created: integer, updated: integer, renamed: integer, deleted: integer, "
    "hidden: integer, withheld: integer, tables: integer, durationMs: integer, "
    "requests: {rest: integer, sql: integer}, catalogs: {name: string, "
    "mode: 'full'|'incremental'|'gone', reason?: string, overRest?: boolean, toFetch: integer, "
    "toRemove: integer, someToFetch?: string[], someToRemove?: string[], error?: string}[], "
    "sink?: {pushed: integer, deleted: integer}, warnings: string[], notes: string[], "
    "error?: string}";

mirror::Site site_for(const Call& call) {
  const pipeline::Context& context = call.context;
  return {context.settings, context.database, context.cancellation,
          [&context](const std::string& text) { context.observer.say(text); }};
}

Json catalog_report_json(const mirror::CatalogReport& catalog, bool is_dry_run) {
  Json json = {{"name", catalog.name}, {"mode", catalog.mode}};
  put_unless_empty(json, "reason", catalog.why_full);
  if (catalog.over_rest) json["overRest"] = true;
  json["toFetch"] = catalog.to_fetch;
  json["toRemove"] = catalog.to_remove;
  if (is_dry_run) {
    json["someToFetch"] = catalog.some_to_fetch;
    json["someToRemove"] = catalog.some_to_remove;
  }
  if (catalog.error) json["error"] = catalog.error->describe();
  return json;
}

Json sync_report_json(const mirror::SyncRequest& request, mirror::SyncReport report,
                      int64_t duration_ms) {
  using enum mirror::ChangeKind;
  Json json = {{"secret", request.secret},
               {"mode", report.is_full ? "full" : "incremental"},
               {"status", report.status()}};
  if (request.dry_run) json["dryRun"] = true;
  for (const auto kind : {created, updated, renamed, deleted, hidden})
    json[std::string(to_string(kind))] = report.changes[kind];
  json["withheld"] = report.withheld;
  json["tables"] = report.tables;
  json["durationMs"] = duration_ms;
  json["requests"] = {{"rest", report.rest_requests}, {"sql", report.sql_requests}};
  json["catalogs"] = json_array(report.catalogs, [&](const mirror::CatalogReport& catalog) {
    return catalog_report_json(catalog, request.dry_run);
  });
  if (report.sink)
    json["sink"] = {{"pushed", report.sink->pushed}, {"deleted", report.sink->deleted}};
  json["warnings"] = report.warnings;
  json["notes"] = report.notes;
  if (report.failure) json["error"] = report.failure->describe();
  return json;
}

Result<Reply> sync_mirror(const Call& call) {
  mirror::SyncRequest request{.secret = call.input["secret"].text(),
                              .full = call.input["full"].boolean_or(false),
                              .dry_run = call.input["dryRun"].boolean_or(false),
                              .allow_mass_delete = call.input["allowMassDelete"].boolean_or(false)};
  if (call.input["config"].present()) {
    request.settings = WEIR_TRY(
        within("the mirror's settings", mirror::parse_settings(call.input["config"].source())));
    if (const std::string& sink = request.settings->sink.secret; !sink.empty()) {
      WEIR_TRY(call.require_secret(sink));
      WEIR_TRY(call.require("metadata:read", {.secret = request.secret}));
    }
  }
  const int64_t started_ms = steady_ms();
  const mirror::SyncReport report =
      WEIR_TRY(mirror::sync(site_for(call), request).transform_error(as_upstream));
  return Reply::of(sync_report_json(request, report, steady_ms() - started_ms),
                   report.failure.transform(as_upstream));
}

Result<Reply> delete_mirror(const Call& call) {
  const std::string secret = call.input["secret"].text();
  WEIR_TRY(mirror::delete_mirror(site_for(call), secret));
  return Reply::of({{"deleted", secret}});
}

}  // namespace

std::vector<Operation> sync_operations() {
  using enum ParameterKind;
  return {
      {.command = "sync",
       .summary = "Bring the local mirror of a Unity Catalog up to date",
       .details =
           "The first sync makes the mirror and fetches everything. Later ones fetch only "
           "what changed.\nIt changes nothing in Databricks. docs/mirror.md lists the settings.",
       .parameters = {mirror_parameter(),
                      {"full", flag, "--full", "Fetch every table again"},
                      {"config", document, "--config FILE",
                       "The mirror's settings, which replace those that are saved"},
                      {"dryRun", flag, "--dry-run",
                       "Show what would be fetched and removed, and save nothing"},
                      {"allowMassDelete", flag, "--allow-mass-delete",
                       "Remove tables even where most of a catalog has vanished"}},
       .effect = Effect::writes,
       .capability = "metadata:sync",
       .route = "POST /api/v1/mirrors/{secret}/sync",
       .tool = "sync_mirror",
       .handler = sync_mirror,
       .result = sync_shape,
       .guidance =
           "It wakes the SQL warehouse, and a first sync can take minutes, so use it only "
           "where list_mirrors shows a mirror that is missing or too old. Set "
           "allow_mass_delete only after a person has confirmed a warning that asks for it. "
           "Then list_changes shows what it found.",
       .audit = "mirror/sync",
       .failure_event = "sync.failed"},
      {.command = "mirror delete",
       .summary = "Delete a mirror, with its settings and change feed",
       .details = "Nothing changes in Databricks or in a sink, and the secret stays.",
       .parameters = {mirror_parameter()},
       .effect = Effect::discards,
       .capability = "metadata:sync",
       .route = "DELETE /api/v1/mirrors/{secret}",
       .tool = "delete_mirror",
       .handler = delete_mirror,
       .result = "{deleted: string}",
       .guidance = "A later sync makes it anew, but its history of changes is lost for good.",
       .audit = "mirror/delete"},
  };
}

}  // namespace weir::api
