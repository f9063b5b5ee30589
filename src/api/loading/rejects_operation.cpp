#include "api/loading/load_operations.h"
#include "api/loading/run_replies.h"
#include "api/reply_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/input/reject_log.h"
#include "pipeline/run_store.h"
#include "queue/upload_runs.h"

namespace weir::api {
namespace {

constexpr int64_t most_listed_rejects = 1000;

struct ShownReject : formats::RejectedRow {
  bool cut = false;
  WEIR_RECORD("RejectedRow", file, line, unless_empty(column), unless_empty(value),
              unless_empty(rule), reason, unless_empty(fix), row, unless_empty(cut));
};

ShownReject bounded_reject(formats::RejectedRow row) {
  constexpr size_t longest = 2000;
  const size_t before = row.row.size() + row.value.value_or("").size();
  row.row = std::string(first_code_points(row.row, longest));
  if (row.value) row.value = std::string(first_code_points(*row.value, longest));
  return {row, row.row.size() + row.value.value_or("").size() < before};
}

struct RejectedRows {
  std::string run_id, pipeline, reject_file;
  int64_t rejected_count = 0;
  std::vector<ShownReject> rows;
  bool truncated = false;
  WEIR_RECORD("RejectedRows", run_id, pipeline, rejected_count, rows, truncated,
              unless_empty(reject_file));

  std::string text() const {
    if (rejected_count == 0) return fmt("Run {} has no rejected rows.\n", run_id);
    TextTable table({{"File"}, {"Line", true}, {"Column or rule"}, {"Reason"}, {"Row"}}, 60);
    for (const ShownReject& row : rows)
      table.add({row.file, std::to_string(row.line), row.column.empty() ? row.rule : row.column,
                 row.reason, row.row});
    return table.take_text() + fmt("\n{} in {}\n", count_of(rejected_count, "rejected row"),
                                   printable(shown_location(reject_file)));
  }
};

Result<RejectedRows> rejected_rows(const Call& call) {
  const pipeline::Run run =
      WEIR_TRY(queue::run_by_id(call.context.database, call.input["runId"].text()));
  WEIR_TRY(call.require_for_pipeline("job:read", run.pipeline));
  const int64_t offset = call.input["offset"].integer_or(0);
  const auto rows = WEIR_TRY(
      pipeline::read_rejects(call.context, run, offset,
                             std::min(call.input["limit"].integer_or(100), most_listed_rejects)));
  const int64_t total = run.reject_file.empty() ? 0 : run.counts.rejected;
  return RejectedRows{run.id,
                      run.pipeline,
                      run.reject_file,
                      total,
                      each_of(rows, bounded_reject),
                      offset < total - std::ssize(rows)};
}

}  // namespace

Operation rejects_operation() {
  using enum ParameterKind;
  return {
      .command = "runs rejects",
      .summary = "List the rows that a run rejected, with their reasons",
      .parameters = {{.name = "runId",
                      .spelling = "RUN_ID",
                      .help = "The run's id, or its first characters",
                      .required = true,
                      .aliases = {"pipelineToken"}},
                     {"limit", integer, "--limit N", "How many; 100 by default, and 1,000 at most"},
                     {"offset", integer, "--offset N", "How many to pass over first"}},
      .capability = "job:read",
      .route = "GET /api/v1/pipeline/rejects",
      .tool = "get_rejected_rows",
      .handler = rejected_rows,
      .guidance =
          "Use it when a run's rejectedCount is above 0. The other rows have landed, so "
          "upload only the corrected ones.",
      .checks_scopes = true};
}

}  // namespace weir::api
