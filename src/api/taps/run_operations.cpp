#include <algorithm>

#include "api/loading/run_json.h"
#include "api/taps/operations.h"
#include "base/clock.h"
#include "base/json.h"
#include "taps/running.h"
#include "taps/settling.h"
#include "taps/tap_json.h"

namespace weir::api {
namespace {

enum class TapMode { test, run };

Json sample_records(const taps::Preview& preview) {
  return json_array(preview.rows, [&](const auto& row) {
    Json record = Json::object();
    for (size_t i = 0; i < row.size(); ++i) {
      const auto& [name, type, comment] = preview.columns[i];
      record[name] = row[i] ? Json(*row[i]) : Json();
      if (row[i] && (type.is_number() || type.is_nested() || type.kind == TypeKind::boolean) &&
          type.kind != TypeKind::decimal)
        record[name] = parse_json(*row[i]).value_or(*row[i]);
    }
    return record;
  });
}

/// Why no rows were loaded, in Datris' words.
const char* unpersisted_reason(const taps::TapReport& report, TapMode mode) {
  if (report.was_skipped) return "debounced";
  if (mode == TapMode::test) return "test_mode";
  if (report.error) return "run_error";
  return report.run.status == taps::TapStatus::no_records ? "no_records" : "no_target_pipeline";
}

Json tap_result(const taps::TapReport& report, TapMode mode) {
  const taps::TapRun& run = report.run;
  const bool persisted = report.load && !report.error;
  Json body = {{"tap", run.tap},
               {"status", report.was_skipped ? "skipped" : to_string(run.status)},
               {"mode", mode == TapMode::test ? "test" : "run"}};
  put_unless_empty(body, "targetPipeline", run.pipeline);
  body["persisted"] = persisted;
  if (!persisted) body["persistedReason"] = unpersisted_reason(report, mode);
  if (report.load) {
    body.update({{"runId", run.id},
                 {"publisherToken", run.id},
                 {"pipelineTokens", Json::array({run.id})},
                 {"load", run_result(*report.load)}});
    if (report.created_pipeline) body["load"]["createdPipeline"] = true;
  }
  body["recordCount"] = run.records;
  if (report.data_type) body["dataType"] = report.data_type == taps::DataType::csv ? "csv" : "json";
  body["columns"] = column_names(report.preview.columns);
  if (mode == TapMode::test) body["records"] = sample_records(report.preview);
  body.update({{"durationMs", run.finished_ms - run.started_ms},
               {"logs", run.logs},
               {"warnings", report.warnings}});
  put_unless_empty(body, "error", run.error);
  return body;
}

Result<Reply> run_in_mode(const Call& call, TapMode mode) {
  const taps::RunRequest request{.tap = WEIR_TRY(named_tap(call, "tap:run")).name,
                                 .params = taps::read_params(call.input["params"]),
                                 .test_limit = call.input["testLimit"].maybe_integer()};
  const taps::TapReport report = WEIR_TRY(mode == TapMode::test ? test_tap(call.context, request)
                                                                : run_tap(call.context, request));
  if (report.error && !trim(report.run.logs).empty()) {
    // A terminal shows only the error of a failure's reply.
    for (const std::string& line : split(without_trailing(report.run.logs, '\n'), '\n'))
      call.context.observer.say("  | " + line);
  }
  return Reply::of(tap_result(report, mode), report.error);
}

Result<Reply> tap_logs(const Call& call) {
  const taps::Tap tap = WEIR_TRY(named_tap(call, "tap:read"));
  taps::settle_idle_tap(call.context, tap.name);
  const int64_t limit = std::min<int64_t>(call.input["limit"].integer_or(50), 200);
  const auto runs = WEIR_TRY(taps::TapHistory(call.context.database, tap.name).recent(limit));
  return Reply::of(json_array(runs, [](const taps::TapRun& run) {
    Json entry = {{"runId", run.id},
                  {"tapName", run.tap},
                  {"runTime", iso_instant(run.started_ms)},
                  {"status", to_string(run.status)},
                  {"recordCount", run.records},
                  {"startedBy", run.started_by},
                  {"version", run.version},
                  {"scriptSha", run.script_sha},
                  {"logs", run.logs}};
    if (run.finished_ms > 0) entry["durationMs"] = run.finished_ms - run.started_ms;
    put_unless_empty(entry, "targetPipeline", run.pipeline);
    put_unless_empty(entry, "error", run.error);
    return entry;
  }));
}

constexpr const char* tap_result_shape = R"(TapResult{tap: string,
  status: 'success'|'no_records'|'failure'|'skipped', mode: 'test'|'run', targetPipeline?: string,
  persisted: boolean,
  persistedReason?: 'test_mode'|'run_error'|'no_records'|'no_target_pipeline'|'debounced',
  runId?: string, publisherToken?: string, pipelineTokens?: string[], load?: LoadResult,
  recordCount: integer, dataType?: 'csv'|'json', columns: string[], records?: map<any>[],
  durationMs: integer, logs: string, warnings: string[], error?: string})";

}  // namespace

std::vector<Operation> tap_run_operations() {
  using enum ParameterKind;
  const Parameter params{"params", pairs, "--param NAME=VALUE",
                         "A parameter for this run; repeat for several"};
  const Parameter test_limit{.name = "testLimit",
                             .kind = integer,
                             .spelling = "--limit N",
                             .help = "In a test, ask the tap for no more than this many records",
                             .aliases = {"limit"},
                             .least = 1};
  return {
      {.command = "tap test",
       .summary = "Fetch a tap's rows and show the first, saving nothing",
       .details =
           "It starts from the tap's cursor, and checks the rows against the target pipeline.",
       .parameters = {tap_parameter(), params, test_limit},
       .effect = Effect::writes,
       .capability = "tap:run",
       .route = "POST /api/v1/taps/{name}/test",
       .tool = "test_tap",
       .handler = +[](const Call& call) { return run_in_mode(call, TapMode::test); },
       .result = tap_result_shape,
       .guidance =
           "It does call the source. It returns the count, up to 20 records and the log, and "
           "warns if the pipeline would refuse the rows.",
       .audit = "tap/test"},
      {.command = "tap run",
       .summary = "Fetch a tap's rows, load them, and move its cursor",
       .details = "The cursor moves only once the rows have landed, so after a failure or a crash\n"
                  "just run it again. While the tap is running, another run is skipped.",
       .parameters = {tap_parameter(), params},
       .effect = Effect::writes,
       .capability = "tap:run",
       .route = "POST /api/v1/taps/{name}/run",
       .tool = "run_tap",
       .handler = +[](const Call& call) { return run_in_mode(call, TapMode::run); },
       .result = tap_result_shape,
       .guidance =
           "It returns once the rows have landed. After a failure, read logs, mend the tap and "
           "run it again: the cursor has not moved.",
       .audit = "tap/run",
       .failure_event = "tap.failed"},
      {.summary = "Test or run a tap",
       .parameters = {tap_parameter(),
                      {"mode", text, "", "test by default", false, {"test", "run"}},
                      params,
                      test_limit},
       .effect = Effect::writes,
       .capability = "tap:run",
       .route = "POST /api/v1/tap/run",
       .handler =
           +[](const Call& call) {
             const bool loads = equal_ignoring_case(call.input["mode"].text_or(""), "run");
             return run_in_mode(call, loads ? TapMode::run : TapMode::test);
           },
       .result = tap_result_shape,
       .audit = "tap/run"},
      {.command = "tap logs",
       .summary = "Show a tap's latest runs and what they printed",
       .parameters = {tap_parameter(),
                      {.name = "limit",
                       .kind = integer,
                       .spelling = "--limit N",
                       .help = "How many runs: 50 by default, and 200 at most",
                       .least = 1}},
       .capability = "tap:read",
       .route = "GET /api/v1/tap/logs",
       .tool = "get_tap_logs",
       .handler = tap_logs,
       .result = R"(TapLog{runId: string, tapName: string, runTime: string,
           status: 'running'|'success'|'no_records'|'failure', recordCount: integer,
           startedBy: string, version: integer, scriptSha: string, logs: string,
           durationMs?: integer, targetPipeline?: string, error?: string}[])",
       .guidance = "Newest first, scheduled runs included. Start with a limit of 3."}};
}

}  // namespace weir::api
