#include "api/taps/operations.h"
#include "base/clock.h"
#include "base/json.h"
#include "taps/settling.h"
#include "taps/tap_json.h"
#include "taps/tap_store.h"

namespace weir::api {
namespace {

Result<Json> tap_with_standing(const Call& call, const taps::Tap& tap) {
  Json json = to_json(tap);
  json["sourceIdentity"] = source_of(tap);
  put_next_run(json, tap);
  taps::settle_idle_tap(call.context, tap.name);
  for (const taps::TapRun& run :
       WEIR_TRY(taps::TapHistory(call.context.database, tap.name).recent(1))) {
    json.update({{"lastRunId", run.id},
                 {"lastRunStatus", to_string(run.status)},
                 {"lastRunTime", iso_instant(run.started_ms)},
                 {"lastRunRecordCount", run.records}});
    put_unless_empty(json, "lastRunError", run.error);
  }
  return json;
}

Result<Reply> apply_tap(const Call& call) {
  const JsonReader in = WEIR_TRY(JsonReader::parse(call.input["definition"].source()));
  return save_tap(call, "tap:create", WEIR_TRY(taps::read_tap(in)),
                  call.input["changeNote"].text_or(""));
}

Result<Reply> list_taps(const Call& call) {
  Json list = Json::array();
  for (const taps::Tap& tap : WEIR_TRY(taps::TapStore(call.context.database).all())) {
    if (!call.caller.grants.allows("tap:read", subject_of(tap))) continue;
    list.push_back(WEIR_TRY(tap_with_standing(call, tap)));
    list.back().erase("script");
  }
  return Reply::of(std::move(list));
}

Result<Reply> show_tap(const Call& call) {
  return Reply::of(WEIR_TRY(tap_with_standing(call, WEIR_TRY(named_tap(call, "tap:read")))));
}

Result<Reply> remove_tap(const Call& call) {
  const taps::Tap tap = WEIR_TRY(named_tap(call, "tap:delete"));
  WEIR_TRY(taps::delete_tap(call.context, tap.name));
  return Reply::of({{"name", tap.name}, {"status", "ok"}});
}

Result<Reply> stage_script(const Call& call) {
  taps::TapStore store(call.context.database);
  const taps::Tap given{.name = call.input["name"].text(), .script = call.input["script"].text()};
  WEIR_TRY(
      call.require("tap:create", subject_of(WEIR_TRY(store.find(given.name)).value_or(given))));
  WEIR_TRY(call.require_scripts());
  WEIR_TRY(validate(given));
  WEIR_TRY(store.stage_script(given.name, given.script));
  return Reply::of({{"scriptPath", staged_script_path(given.script)}, {"storage", "state"}});
}

}  // namespace

std::vector<Operation> tap_definition_operations() {
  using enum ParameterKind;
  const std::string tap_shape = fmt(R"(Tap{{}, sourceIdentity: string, nextRunAt?: string,
      lastRunId?: string, lastRunStatus?: 'running'|'success'|'no_records'|'failure',
      lastRunTime?: string, lastRunRecordCount?: integer, lastRunError?: string})",
                                    tap_members);
  return {
      {.command = "tap apply",
       .summary = "Save a definition as a tap's next version",
       .details = "Paths in it start at the file's own folder. The smallest one:\n"
                  "  name: rates\n"
                  "  targetPipeline: rates\n"
                  "  command: [./fetch-rates.sh]   # prints CSV or JSON Lines\n"
                  "Or give scriptPath, a Python file with fetch(), or endpointUrl.",
       .parameters = {{.name = "definition",
                       .kind = document,
                       .spelling = "FILE",
                       .help = "The definition, in JSON or YAML; - for standard input",
                       .required = true,
                       .is_body = true},
                      {"changeNote", text, "--note TEXT", "Why it changed"}},
       .effect = Effect::saves,
       .capability = "tap:create",
       .route = "POST /api/v1/tap",
       .handler = apply_tap,
       .result = saved_tap_shape,
       .audit = "tap/apply"},
      {.command = "tap list",
       .summary = "List the taps, with their last and next runs",
       .capability = "tap:read",
       .route = "GET /api/v1/taps",
       .tool = "list_taps",
       .handler = list_taps,
       .result = tap_shape + "[]",
       .guidance = "A tap fetches rows for a pipeline. Scripts are left out; get_tap has them."},
      {.command = "tap show",
       .summary = "Print a tap's definition",
       .parameters = {tap_parameter()},
       .capability = "tap:read",
       .route = "GET /api/v1/tap",
       .tool = "get_tap",
       .handler = show_tap,
       .result = tap_shape,
       .guidance = "It includes the script, and how the last run went."},
      {.command = "tap delete",
       .summary = "Delete a tap, with its versions, logs and cursor",
       .details = "Its pipeline and the rows that it loaded stay.",
       .parameters = {tap_parameter()},
       .effect = Effect::discards,
       .capability = "tap:delete",
       .route = "DELETE /api/v1/tap",
       .tool = "delete_tap",
       .handler = remove_tap,
       .result = "{name: string, status: 'ok'}",
       .guidance =
           "Its pipeline and rows stay. To pause it instead, use update_tap with enabled false.",
       .audit = "tap/delete"},
      {.summary = "Store a Python script, for a definition to name as its scriptPath",
       .parameters = {tap_parameter(), {"script", text, "", "The script's text", true}},
       .effect = Effect::saves,
       .capability = "tap:create",
       .route = "POST /api/v1/tap/script",
       .handler = stage_script,
       .result = "{scriptPath: string, storage: string}",
       .audit = "tap/script"}};
}

}  // namespace weir::api
