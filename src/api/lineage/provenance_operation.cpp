#include "api/lineage/operations.h"
#include "api/loading/run_json.h"
#include "api/queue/upload_runs.h"
#include "base/clock.h"
#include "base/json.h"
#include "pipeline/definition_json.h"
#include "pipeline/recovery.h"
#include "taps/tap_history.h"
#include "taps/tap_store.h"

namespace weir::api {
namespace {

/// Adds the tap's side of a run, as far as the caller may see it.
Status add_tap_origin(const Call& call, const taps::TapRun& run, Json& body) {
  body["input"] = {{"kind", "tap"}};
  const auto tap = WEIR_TRY(taps::TapStore(call.context.database).find(run.tap));
  if (!call.caller.grants.allows("tap:read",
                                 subject_of(tap.value_or(taps::Tap{.name = run.tap})))) {
    body.erase("source");
    return {};
  }
  body["source"] = run.source;
  body["input"]["name"] = run.tap;
  body["tapRun"] = {{"tap", run.tap},
                    {"version", run.version},
                    {"scriptSha", run.script_sha},
                    {"runTime", iso_instant(run.started_ms)},
                    {"startedBy", run.started_by}};
  return {};
}

Status add_definition(const Call& call, const pipeline::Run& run, Json& body) {
  pipeline::DefinitionStore store(call.context.database);
  const auto definition = store.get_version(run.pipeline, run.definition_version);
  if (!definition && definition.error().kind != ErrorKind::not_found)
    return fail(definition.error());
  if (!definition) return {};
  const auto versions = WEIR_TRY(store.versions(run.pipeline));
  // A pipeline that was deleted and made again counts from 1, so that version is another.
  if (versions.back().created_ms > run.finished_ms && run.finished_ms > 0 &&
      !versions.back().note.contains(run.id))
    return {};
  body["definition"] = to_json(*definition);
  return {};
}

Result<Reply> provenance(const Call& call) {
  pipeline::settle_abandoned_runs(call.context);
  const pipeline::Run run = WEIR_TRY(run_by_id(call.context.database, call.input["runId"].text()));
  WEIR_TRY(call.require_for_pipeline("metadata:read", run.pipeline));
  WEIR_TRY(call.require_for_pipeline("pipeline:read", run.pipeline));
  Json body = {{"runId", run.id},
               {"pipeline", run.pipeline},
               {"configVersion", run.definition_version},
               {"run",
                {{"status", to_string(run.status)},
                 {"mode", run.mode},
                 {"startedAt", iso_instant(run.started_ms)},
                 {"recordCount", run.written.rows}}},
               {"source", run.source},
               {"input", {{"kind", "file"}, {"name", run.source}}},
               {"outputs", Json::array()}};
  if (const auto tap_run = WEIR_TRY(taps::TapHistory::find_run(call.context.database, run.id)))
    WEIR_TRY(add_tap_origin(call, *tap_run, body));
  put_unless_empty(body["input"], "fingerprint", run.fingerprint);
  if (const pipeline::TableRef& table = run.written.table; !(table.name + table.location).empty())
    body["outputs"].push_back(to_json(table));
  WEIR_TRY(add_definition(call, run, body));
  return Reply::of(std::move(body));
}

}  // namespace

Operation provenance_operation() {
  using enum ParameterKind;
  const char* unneeded = "Not needed: the run's id settles it";
  return {
      .command = "provenance",
      .summary = "Trace a run's rows back to their file or tap run, and to the definition it used",
      .details = "With provenance.stamp on, each row has its run's id in _weir_run_id.",
      .parameters = {{"runId", text, "RUN_ID", "The run", true},
                     {"pipeline", text, "", unneeded},
                     {"tapRun", text, "", unneeded},
                     {"configVersion", text, "", unneeded}},
      .capability = "metadata:read",
      .route = "GET /api/v1/provenance",
      .tool = "get_provenance",
      .handler = provenance,
      .result = R"(Provenance{runId: string, pipeline: string, configVersion: integer,
              run: {status: string, mode: string, startedAt: string, recordCount: integer},
              source?: string, input: {kind: 'file'|'tap', name?: string, fingerprint?: string},
              tapRun?: {tap: string, version: integer, scriptSha: string, runTime: string,
                        startedBy: string},
              outputs: {name?: string, location?: string, metadataLocation?: string,
                        snapshotId?: string}[],
              definition?: Definition})",
      .guidance = "Use it to say where a row came from: give the value of its _weir_run_id column.",
      .checks_scopes = true};
}

}  // namespace weir::api
