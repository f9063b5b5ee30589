#include "databricks/browsing/quick_sql.h"

#include <algorithm>

#include "base/best_effort.h"
#include "base/json.h"
#include "base/text.h"
#include "databricks/results.h"
#include "databricks/warehouse.h"

namespace weir::databricks {
namespace {

class TextRowSink final : public ResultSink {
 public:
  explicit TextRowSink(size_t columns) : columns_(columns) {}

  Status begin(const std::vector<ResultColumn>&) override { return {}; }
  Status add(const ResultRow& row) override {
    if (row.size() < columns_)
      return fail(ErrorKind::unavailable, "the warehouse's answer lacks columns");
    auto& cells = result.rows.emplace_back();
    for (const auto& value : row) cells.emplace_back(value.value_or(""));
    return {};
  }

  TextRows result;

 private:
  size_t columns_;
};

}  // namespace

Result<std::string> QuickSql::submit(const Sql& sql, int64_t row_limit) const {
  const Json request = {{"statement", sql.text()},
                        {"warehouse_id", warehouse_},
                        {"wait_timeout", "0s"},
                        {"row_limit", row_limit + 1}};
  const auto answer = workspace_.body_of(WEIR_TRY(workspace_.send(
      {.method = "POST", .url = "/api/2.0/sql/statements", .body = to_text(request)})));
  if (answer) return answer->finish((*answer)["statement_id"].text());
  Error error = answer.error().within("the warehouse " + warehouse_);
  if (error.fix.empty()) {
    error.fix = error.kind == ErrorKind::denied
                    ? "Give the secret's identity the permission Can use on that warehouse."
                    : "Check the warehouse in the call, the secret or its pipeline.";
  }
  return fail(error);
}

Result<JsonReader> QuickSql::await(const std::string& statement) const {
  const Warehouse warehouse(workspace_, warehouse_, 0);
  for (int64_t pause_ms = 20;; pause_ms = std::min<int64_t>(pause_ms * 3 / 2, 1000)) {
    const Progress progress = WEIR_TRY(warehouse.poll(statement));
    if (progress.state == Progress::State::failed) return fail(progress.error);
    if (progress.state == Progress::State::succeeded) {
      if (progress.answer) return *progress.answer;
      return fail(ErrorKind::unavailable, "the statement's result is gone", "Try again.");
    }
    WEIR_TRY(workspace_.cancellation().sleep(pause_ms));
  }
}

Result<TextRows> QuickSql::read(const Sql& sql, size_t columns, int64_t row_limit) const {
  const std::string statement = WEIR_TRY(submit(sql, row_limit));
  const auto answer = await(statement);
  if (!answer && workspace_.cancellation().cancelled()) {
    // One short try, so that an abandoned statement does not keep the warehouse running.
    best_effort("cancelling a statement",
                workspace_.uncancellable().send(
                    {.method = "POST",
                     .url = fmt("/api/2.0/sql/statements/{}/cancel", percent_encode(statement)),
                     .body = "{}",
                     .repeatable = false,
                     .time_limit_ms = 2000}));
  }
  if (!answer) return fail(workspace_.with_grant(answer.error()));
  TextRowSink sink(columns);
  sink.result.truncated = WEIR_TRY(read_result(workspace_, *answer, row_limit, sink));
  return std::move(sink.result);
}

}  // namespace weir::databricks
