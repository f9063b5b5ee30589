#include "base/clock.h"
#include "base/ids.h"
#include "base/text.h"
#include "databricks/files.h"
#include "destinations/databricks/direct/strict_values.h"
#include "destinations/databricks/direct/survey.h"
#include "doctor/live/trial.h"

namespace weir::doctor {
namespace {

using databricks::Sql;
namespace direct = destinations::direct;

/// It holds all that SQL, CSV or a variable's expansion could take for its own.
constexpr const char* awkward_text = "it's \"é\", \\ ${x}";
constexpr const char* awkward_cell = "\"it's \"\"é\"\", \\ ${x}\"";

/// Later loads name only a few of the columns.
pipeline::LoadOptions partial(std::optional<pipeline::WriteMode> mode = std::nullopt) {
  return {
      .mode = mode, .on_missing_column = pipeline::OnMissingColumn::ignore, .allow_shrink = true};
}

Status load_every_type(Trial& trial) {
  const pipeline::LoadOptions options{.types = {{"id", {TypeKind::bigint}},
                                                {"part", {TypeKind::integer}},
                                                {"amount", {TypeKind::decimal, 20, 3}},
                                                {"ratio", {TypeKind::double_precision}}}};
  WEIR_TRY(trial.load(fmt("id,part,note,amount,ratio,paid,day,seen_at\n"
                          "1,1,{},12345678901234.567,0.1,true,1582-10-04,"
                          "2024-01-31T08:00:00.123+02:00\n2,,,,,,,\n",
                          awkward_cell),
                      options));
  return {};
}

Status read_values(Trial& trial) {
  for (const Sql& condition :
       {"note = " + Sql::literal(awkward_text),
        Sql("CAST(amount AS STRING) = '12345678901234.567'"), Sql("ratio = CAST('0.1' AS DOUBLE)"),
        Sql("paid"), Sql("CAST(day AS STRING) = '1582-10-04'"),
        Sql("unix_millis(seen_at) = 1706680800123"), Sql("note IS NULL AND amount IS NULL")})
    WEIR_TRY(trial.expect_rows(1, condition));
  return {};
}

Status add_column(Trial& trial) {
  WEIR_TRY(trial.load("id,placed_at\n3,2024-03-31 02:30:00\n", partial()));
  WEIR_TRY(trial.expect_rows(1, {"CAST(placed_at AS STRING) = '2024-03-31 02:30:00'"}));
  return trial.expect_rows(3, {"true"});
}

Status merge_rows(Trial& trial) {
  pipeline::LoadOptions options = partial(pipeline::WriteMode::merge);
  options.keys = {"id", "part"};
  WEIR_TRY(trial.load("id,part,note\n2,,first\n4,1,new\n2,,last\n", options));
  WEIR_TRY(trial.expect_rows(1, {"id = 2 AND note = 'last'"}));
  return trial.expect_rows(4, {"true"});
}

Status widen_column(Trial& trial) {
  pipeline::LoadOptions options = partial();
  options.types = {{"part", {TypeKind::decimal, 38, 2}}};
  WEIR_TRY(trial.load("id,part\n5,19.99\n", options));
  WEIR_TRY(trial.expect_rows(1, {"CAST(part AS STRING) = '19.99'"}));
  return trial.expect_rows(1, {"id = 1 AND CAST(part AS STRING) = '1.00'"});
}

Status overwrite_rows(Trial& trial) {
  WEIR_TRY(trial.load("id,note\n6,only\n", partial(pipeline::WriteMode::overwrite)));
  WEIR_TRY(trial.expect_rows(1, {"id = 6"}));
  return trial.expect_rows(1, {"true"});
}

Status write_and_wait(const databricks::Warehouse& warehouse, const Sql& sql,
                      const std::string& marker) {
  const databricks::Progress end =
      WEIR_TRY(warehouse.finish(WEIR_TRY(warehouse.submit_write(sql, marker))));
  return end.state == databricks::Progress::State::succeeded ? Status() : fail(end.error);
}

/// The COPY INTO by which the warehouse reads one row from a CSV file in the staging volume.
Result<Sql> copy_of_new_file(const Trial& trial, const std::string& marker, int id) {
  const destinations::Connection& connection = trial.connection();
  const std::string folder = fmt("{}/{}/",
                                 databricks::volume_path(destinations::staging_volume(
                                     trial.table(), trial.context().settings.marker)),
                                 marker);
  WEIR_TRY(databricks::upload_file(connection.workspace, folder + "rows.csv",
                                   fmt("id,note\r\n{},{}\r\n", id, awkward_cell)));
  const direct::Ask ask = [&](const Sql& query) {
    return destinations::ask(connection, trial.table(), query);
  };
  const direct::SurveyedFiles source =
      WEIR_TRY(direct::survey_fields(ask, {.folder = folder, .names = {"rows.csv"}}, {}, {}));
  direct::Selection selection;
  for (const Column& column : Columns{{"id", {TypeKind::bigint}}, {"note"}}) {
    selection.columns.push_back(column.name);
    selection.values.push_back(
        WEIR_TRY(direct::strict_value(Sql::identifier(column.name), {}, {column}, {})));
  }
  WEIR_TRY(direct::check_rows(ask, source, selection));
  return direct::append_files(trial.table(), source, selection, marker);
}

Status copy_twice(Trial& trial) {
  const std::string marker = random_uuid();
  const Sql copy = WEIR_TRY(copy_of_new_file(trial, marker, 7));
  for (int attempt = 0; attempt < 2; ++attempt)
    WEIR_TRY(write_and_wait(trial.connection().warehouse, copy, marker));
  return trial.expect_rows(1, "id = 7 AND note = " + Sql::literal(awkward_text));
}

Status find_in_history(Trial& trial) {
  const databricks::Warehouse& warehouse = trial.connection().warehouse;
  const std::string marker = random_uuid();
  const Sql copy = WEIR_TRY(copy_of_new_file(trial, marker, 8));
  const int64_t submitted_ms = now_ms();
  WEIR_TRY(write_and_wait(warehouse, copy, marker));
  const int64_t patience_seconds = trial.context().settings.retry_seconds;
  const int64_t deadline = steady_ms() + patience_seconds * 1000;
  while (!WEIR_TRY(warehouse.find_write(copy, marker, submitted_ms))) {
    if (steady_ms() >= deadline)
      return differs(fmt("it showed neither its tag nor its text within {} s", patience_seconds));
    WEIR_TRY(trial.context().cancellation.sleep(2000));
  }
  return {};
}

Status download_result(Trial& trial) {
  destinations::TextRows result;
  WEIR_TRY(trial.connection().warehouse.query("SELECT " + Sql::literal(awkward_text) + " AS note",
                                              trial.table(), std::nullopt, result));
  if (result.rows == std::vector<std::vector<std::string>>{{awkward_text}}) return {};
  return differs("the download held another value");
}

}  // namespace

Expectation first_load() {
  return {"first load", "staged Parquet lands in a new table", load_every_type};
}

std::vector<Expectation> load_expectations() {
  return {{"values", "every value reads back as it was written", read_values},
          {"new column", "a later load appends, and adds a TIMESTAMP_NTZ column", add_column},
          {"merge", "a merge keeps the last row of a key, and null matches null", merge_rows},
          {"widening", "an integer column widens to a decimal, and keeps its values", widen_column},
          {"overwrite", "an overwrite replaces every row", overwrite_rows},
          {"repeat", "the warehouse reads a CSV file as Weir does, and only once", copy_twice},
          {"query history", "a write can be found in the query history", find_in_history},
          {"download", "a result can be fetched from the workspace's storage", download_result}};
}

}  // namespace weir::doctor
