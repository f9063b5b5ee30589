#include "api/loading/load_operations.h"

#include "api/loading/file_options.h"
#include "api/loading/operations.h"
#include "api/loading/run_json.h"
#include "base/json.h"
#include "pipeline/definition_json.h"
#include "pipeline/load.h"

namespace weir::api {

using pipeline::read_choice;
using pipeline::spelling;
using pipeline::spellings;

namespace {

Json file_to_json(const formats::FileFacts& file) {
  Json json = {{"name", file.name}, {"format", spelling(file.format)}};
  put_unless_empty(json, "encoding", file.encoding);
  if (file.delimiter) json["delimiter"] = std::string(1, *file.delimiter);
  put_if_set(json, "skipRows", file.skipped_rows);
  put_unless_empty(json, "sheet", file.sheet);
  return json;
}

/// What was given or guessed, under the names of the options that set it.
Json reading_to_json(const pipeline::LoadReport& report) {
  constexpr size_t most_listed = 100;
  Json json = {
      {"fileCount", report.files.size()},
      {"files",
       json_array(std::span(report.files).first(std::min(report.files.size(), most_listed)),
                  file_to_json)}};
  const auto& mark = report.notation.decimal_mark;
  const auto& order = report.notation.date_order;
  const auto& serials = report.notation.date_serials;
  if (mark) json["decimalMark"] = spelling(*mark);
  if (order) json["dateOrder"] = spelling(*order);
  if (serials) json["dateSerials"] = spelling(*serials);
  return json;
}

}  // namespace

void check_token_size(const JsonReader& in) {
  constexpr size_t most_bytes = 1000;  // PostgreSQL cannot index much more.
  if (in.text_or("").size() > most_bytes)
    in.refuse(fmt("is longer than {} bytes", most_bytes), "Use a digest of it instead.");
}

Result<pipeline::LoadRequest> read_load_request(const JsonReader& in) {
  pipeline::LoadRequest request{.files = in["files"].texts(),
                                .idempotency_key = in["idempotencyKey"].maybe_text(),
                                .again = in["again"].boolean_or(false)};
  request.pipeline = in["pipeline"].present()
                         ? in["pipeline"].text()
                         : WEIR_TRY(pipeline::pipeline_name_for(request.files));
  if (request.idempotency_key == "") in["idempotencyKey"].refuse("cannot be empty");
  check_token_size(in["idempotencyKey"]);

  pipeline::LoadOptions& options = request.options;
  options.mode = read_choice<pipeline::WriteMode>(in["mode"]);
  options.keys = in["keys"].texts();
  for (const JsonReader& item : in["partitionBy"].items())
    options.partition_by.push_back(item.accept(parse_partition_by(item.text())));
  read_file_options(in, options);
  options.on_new_column = read_choice<pipeline::OnNewColumn>(in["onNewColumn"]);
  options.on_missing_column = read_choice<pipeline::OnMissingColumn>(in["onMissingColumn"]);
  options.reading.on_bad_row = read_choice<formats::OnBadRow>(in["onBadRow"]);
  options.max_rejected_rows = in["maxRejected"].maybe_integer();
  options.allow_empty = in["allowEmpty"].boolean_or(false);
  options.allow_shrink = in["allowShrink"].boolean_or(false);
  if (const Status read = in.finish(); !read)
    return fail(ErrorKind::usage, read.error().message, read.error().fix);
  return request;
}

namespace {

Reply load_reply(const pipeline::LoadRequest& request, const Result<pipeline::LoadReport>& outcome,
                 bool dry) {
  const pipeline::LoadReport report =
      outcome ? *outcome
              : pipeline::LoadReport{{.pipeline = request.pipeline,
                                      .status = pipeline::RunStatus::error,
                                      .error = outcome.error()}};

  Json body = run_result(report.run);
  if (!outcome) {
    for (const char* key : {"mode", "source", "version", "durationMs"}) body.erase(key);
  }
  if (!outcome || dry) body.erase("runId");
  if (report.run.succeeded() && !report.repeated) {
    body["columns"] = json_array(report.columns, [](const Column& column) {
      return Json{{"name", column.name}, {"type", to_string(column.type)}};
    });
  }
  if (!report.files.empty()) body["reading"] = reading_to_json(report);
  if (report.created_pipeline) body["createdPipeline"] = true;
  if (report.repeated) body["repeated"] = true;
  if (dry) body.update({{"dryRun", true}, {"steps", report.steps}});
  return Reply::of(std::move(body), report.run.error);
}

Result<Reply> load(const Call& call) {
  pipeline::LoadRequest request = WEIR_TRY(read_load_request(call.input));
  request.via_warehouse = call.input["via"].present();
  return run_load(call.context, request, call.input["dryRun"].boolean_or(false));
}

}  // namespace

Reply run_load(const pipeline::Context& context, pipeline::LoadRequest request, bool dry) {
  request.dry_run = dry;
  return load_reply(request, pipeline::load(context, request), dry);
}

Operation load_operation() {
  using enum ParameterKind;
  std::vector<Parameter> parameters = {
      {"files", files, "FILE", "Files, folders or s3:// locations, or - for standard input", true},
      {.name = "pipeline",
       .spelling = "--pipeline NAME",
       .help = "The pipeline to load into; by default, named after the file",
       .names = Names::pipeline},
      {"mode", text, "--mode MODE", "How the rows join those in the table", false,
       spellings<pipeline::WriteMode>()},
      {"keys", texts, "--key COL", "A column that identifies a row, for merge; repeat for several"},
      {"partitionBy", texts, "--partition-by EXPR",
       "A column, or year, month, day or hour(COL), bucket(N, COL), truncate(N, COL)"},
      {.name = "idempotencyKey",
       .spelling = "--idempotency-key KEY",
       .help = "Do nothing if a load with this key has already succeeded",
       .keeps_empty = true},
      {"again", flag, "--again", "Also append the files whose bytes the table holds already"},
      {"dryRun", flag, "--dry-run", "Check the files, and say what was guessed and would be done"},
      {"onBadRow", text, "--on-bad-row ACTION",
       "Fail the run, or send the row to a reject file and go on", false,
       spellings<formats::OnBadRow>()},
      {"maxRejected", integer, "--max-rejected N",
       "Fail past this many rejected rows; 10,000 by default"},
      {"onNewColumn", text, "--on-new-column ACTION", "For a column that the pipeline lacks", false,
       spellings<pipeline::OnNewColumn>()},
      {"onMissingColumn", text, "--on-missing-column ACTION", "For a column that a file lacks",
       false, spellings<pipeline::OnMissingColumn>()},
      {"allowEmpty", flag, "--allow-empty", "Let an overwrite with no rows empty the table"},
      {"allowShrink", flag, "--allow-shrink",
       "Let an overwrite more than halve the rows, where the settings forbid that"},
      {.name = "via",
       .spelling = "--via ENGINE",
       .help = "Have a Databricks pipeline's SQL warehouse read s3:// files by itself",
       .choices = {"warehouse"},
       .local_only = true}};
  parameters.append_range(file_parameters());
  return {.command = "load",
          .summary = "Load CSV, JSON, Excel, Parquet or Arrow files into a table",
          .details =
              "Formats are recognised by content, also inside gzip, zstd, zip or tar. All the "
              "files land in one\n"
              "commit, or none does. With no such pipeline, one is created: inferred columns, an "
              "Iceberg table\n"
              "in the built-in store, and the flags given here. Later, flags hold for one run.\n"
              "An append skips the files that the table holds, so a folder can be loaded again.\n\n"
              "Examples:\n"
              "  weir load orders.csv\n"
              "  weir load exports/ --pipeline orders --type 'amount=decimal(12,2)'\n"
              "  weir load book.xlsx --sheet Orders --on-bad-row reject\n"
              "  weir load changes.jsonl.gz --pipeline orders --mode merge --key order_id",
          .parameters = std::move(parameters),
          .effect = Effect::writes,
          .capability = "document:upload",
          .handler = load,
          .result = load_result_shape(),
          .audit = "pipeline/load"};
}

}  // namespace weir::api
