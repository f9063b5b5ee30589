#include "databricks/warehouse.h"

#include <algorithm>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "databricks/errors.h"
#include "databricks/results.h"
#include "net/retry.h"

namespace weir::databricks {
namespace {

using State = Progress::State;

constexpr const char* statements_path = "/api/2.0/sql/statements";
constexpr const char* history_path = "/api/2.0/sql/history/queries";
constexpr const char* write_tag = "write_id";

/// Never waits for the answer, so that the id is known before anything can be lost.
Json request_for(const Sql& sql, const std::string& warehouse) {
  return {{"statement", sql.text()}, {"warehouse_id", warehouse}, {"wait_timeout", "0s"}};
}

Progress progress_of(const std::string& state, const std::string& code,
                     const std::string& message) {
  if (state == "SUCCEEDED" || state == "CLOSED" || state == "FINISHED") return {State::succeeded};
  if (state == "CANCELED")
    return {State::failed, {ErrorKind::cancelled, "the statement was cancelled in Databricks"}};
  if (state == "FAILED") return {State::failed, statement_error(code, message)};
  return {};
}

Result<Progress> poll_on(const Workspace& workspace, const std::string& statement) {
  if (const auto answer =
          WEIR_TRY(workspace.find(fmt("{}/{}", statements_path, percent_encode(statement))))) {
    const JsonReader status = (*answer)["status"];
    Progress progress =
        progress_of(status["state"].text(), status["error"]["error_code"].text_or(""),
                    status["error"]["message"].text_or(""));
    progress.answer = answer;
    return answer->finish(std::move(progress));
  }
  std::optional<Progress> recorded;
  WEIR_TRY(workspace.list(
      history_path, {{"filter_by.statement_ids", statement}}, "res", [&](const JsonReader& query) {
        if (query["query_id"].text_or("") == statement)
          recorded =
              progress_of(query["status"].text_or(""), "", query["error_message"].text_or(""));
        return !recorded;
      }));
  if (recorded) return *recorded;
  return fail(ErrorKind::not_found, fmt("Databricks no longer knows the statement {}", statement));
}

Result<Progress> wait_on(const Workspace& workspace, const std::string& statement,
                         int64_t patience_ms) {
  const int64_t deadline = steady_ms() + patience_ms;
  for (int64_t pause_ms = 20;; pause_ms = std::min<int64_t>(pause_ms * 3 / 2, 2000)) {
    Progress progress = WEIR_TRY(poll_on(workspace, statement));
    if (progress.state != State::running || steady_ms() >= deadline) return progress;
    WEIR_TRY(workspace.cancellation().sleep(std::min(pause_ms, deadline - steady_ms())));
  }
}

class CallbackSink final : public ResultSink {
 public:
  explicit CallbackSink(const std::function<Status(const ResultRow&)>& use) : use_(use) {}
  Status begin(const std::vector<ResultColumn>&) override { return {}; }
  Status add(const ResultRow& row) override { return use_(row); }

 private:
  const std::function<Status(const ResultRow&)>& use_;
};

}  // namespace

Result<std::string> warehouse_id(std::string_view text) {
  std::string id(trim(text));
  const std::string lower = ascii_lower(id);
  for (const std::string_view lead : {"/warehouses/", "/endpoints/"}) {
    if (const size_t at = lower.find(lead); at != std::string::npos)
      id = id.substr(at + lead.size());
  }
  if (id != trim(text)) id = id.substr(0, id.find_first_of(";?/&#"));
  if (!id.empty() && percent_encode(id, "-_") == id) return id;
  return fail(ErrorKind::invalid,
              lower.contains("protocolv1")
                  ? "the warehouse is the path of a cluster, not of a SQL warehouse"
                  : "the warehouse is not valid",
              "Give a SQL warehouse's id, its HTTP path (/sql/1.0/warehouses/ID) or its JDBC URL, "
              "from its connection details.");
}

Result<std::string> Warehouse::id_in(const net::Response& response) const {
  auto answer = workspace_.body_of(response);
  if (answer) return answer->finish((*answer)["statement_id"].text());
  Error error = answer.error().within("the warehouse " + id_);
  if (error.fix.empty() && error.kind == ErrorKind::denied)
    error.fix = "Give the secret's identity the permission Can use on that warehouse.";
  if (error.kind == ErrorKind::not_found)
    error.fix = "Check the warehouse in the pipeline or its secret.";
  return fail(error);
}

Result<JsonReader> Warehouse::run(const std::string& request) const {
  const net::Response response =
      WEIR_TRY(workspace_.send({.method = "POST", .url = statements_path, .body = request}));
  auto first = workspace_.body_of(response);
  if (first && (*first)["status"]["state"].text_or("") == "SUCCEEDED") return first;
  const Progress end = WEIR_TRY(finish(WEIR_TRY(id_in(response))));
  if (end.state == State::succeeded && end.answer) return *end.answer;
  return end.state == State::succeeded
             ? fail(ErrorKind::unavailable, "the statement's result is gone")
             : fail(end.error);
}

Status Warehouse::execute(const Sql& sql) const {
  return run(to_text(request_for(sql, id_))).transform([](const JsonReader&) {});
}

Result<bool> Warehouse::query(const Sql& sql, const TableName& defaults,
                              std::optional<int64_t> row_limit, ResultSink& sink) const {
  Json request = request_for(sql, id_);
  // An inline result fails above 25 MiB, and links need a way to the workspace's storage.
  request.update(
      {{"format", "JSON_ARRAY"},
       {"disposition", row_limit.value_or(INT64_MAX) <= 1000 ? "INLINE" : "EXTERNAL_LINKS"}});
  put_unless_empty(request, "catalog", defaults.catalog);
  put_unless_empty(request, "schema", defaults.schema);
  if (row_limit && *row_limit < INT64_MAX) request["row_limit"] = *row_limit + 1;
  return read_result(workspace_, WEIR_TRY(run(to_text(request))), row_limit, sink);
}

Status Warehouse::read(const Sql& sql, const std::function<Status(const ResultRow&)>& use) const {
  Json body = request_for(sql, id_);
  body["wait_timeout"] = "5s";  // Most answer within that, and then need no poll.
  const std::string request = to_text(body);
  const int64_t deadline = steady_ms() + workspace_.retry_ms();
  Result<JsonReader> answer = run(request);
  for (int64_t pause_ms = 250; !answer && answer.error().kind == ErrorKind::unavailable &&
                               steady_ms() + pause_ms <= deadline;
       pause_ms *= 2) {
    WEIR_TRY(workspace_.cancellation().sleep(pause_ms));
    answer = run(request);
  }
  if (!answer) return fail(answer.error());
  if ((*answer)["manifest"]["truncated"].boolean_or(false))
    return fail(ErrorKind::too_large, "Databricks cut the result short");
  // Without it, a result that is gone would pass for an empty one.
  if (!(*answer)["manifest"].present())
    return fail(ErrorKind::unavailable, "the statement's result is gone", "Try again.");
  CallbackSink sink(use);
  return read_result(workspace_, *answer, std::nullopt, sink).transform([](bool) {});
}

Result<std::string> Warehouse::submit_write(const Sql& sql, const std::string& marker) const {
  const int64_t started_ms = now_ms();
  const int64_t deadline = steady_ms() + workspace_.retry_ms();
  Json body = request_for(sql, id_);
  body["query_tags"].push_back({{"key", write_tag}, {"value", marker}});
  const net::Request request{
      .method = "POST", .url = statements_path, .body = to_text(body), .repeatable = false};
  for (int attempt = 0;; ++attempt) {
    WEIR_TRY(workspace_.cancellation().check());
    const net::Response response = WEIR_TRY(workspace_.uncancellable().send(request));
    auto id = id_in(response);
    if (id || (!response.ok() && response.status < 500)) return id;
    if (response.status != 503) return fail(ErrorKind::outcome_unknown, id.error().message);

    // A 503 means that it was not accepted, unless something in between spoke for the workspace.
    const int64_t pause_ms = net::retry_delay_ms({}, response, attempt).value_or(0);
    const bool has_time = steady_ms() + pause_ms <= deadline;
    if (has_time) std::ignore = workspace_.cancellation().sleep(pause_ms);
    const auto known =
        Warehouse(workspace_.uncancellable(), id_, 0).find_write(sql, marker, started_ms);
    if (!known) return fail(ErrorKind::outcome_unknown, id.error().message);
    if (*known) return **known;
    if (!has_time) return id;
  }
}

Result<Progress> Warehouse::poll(const std::string& statement) const {
  return poll_on(workspace_, statement);
}

Status Warehouse::cancel(const std::string& statement) const {
  return workspace_.uncancellable()
      .call("POST", fmt("{}/{}/cancel", statements_path, percent_encode(statement)), "{}")
      .transform([](const JsonReader&) {});
}

Result<Progress> Warehouse::finish(const std::string& statement) const {
  Result<Progress> progress = wait_on(workspace_, statement, timeout_seconds_ * 1000);
  const bool interrupted = workspace_.cancellation().cancelled();
  if (progress ? progress->state != State::running : !interrupted) return progress;

  // Giving up on polling would not stop it.
  std::ignore = cancel(statement);
  Progress end = WEIR_TRY(wait_on(workspace_.uncancellable(), statement, 30'000));
  if (end.state == State::running || end.error.kind == ErrorKind::cancelled) {
    end.error = interrupted
                    ? Error{ErrorKind::cancelled, "cancelled"}
                    : Error{ErrorKind::timed_out,
                            fmt("the statement passed its time limit of {} s, and was cancelled",
                                timeout_seconds_),
                            "Check that the warehouse can start, or raise the limit; "
                            "docs/settings.md names it."};
  }
  return end;
}

Result<std::optional<std::string>> Warehouse::find_write(const Sql& sql, const std::string& marker,
                                                         int64_t submitted_ms) const {
  constexpr int64_t clock_skew_ms = 900'000;
  std::optional<std::string> found;
  const TextMap filter = {{"filter_by.warehouse_ids", id_},
                          {"filter_by.query_start_time_range.start_time_ms",
                           std::to_string(submitted_ms - clock_skew_ms)},
                          // Databricks refuses a range of more than 30 days.
                          {"filter_by.query_start_time_range.end_time_ms",
                           std::to_string(submitted_ms + (29 * int64_t{86'400'000}))},
                          {"max_results", "999"}};
  WEIR_TRY(workspace_.list(history_path, filter, "res", [&](const JsonReader& query) {
    const std::string text = query["query_text"].text_or("");
    // Most identities are shown no text, and a workspace may record no tags.
    const bool is_tagged = std::ranges::any_of(query["query_tags"].items(), [&](const auto& tag) {
      return tag["key"].text_or("") == write_tag && tag["value"].text_or("") == marker;
    });
    if (!is_tagged && !(text.starts_with(sql.text().substr(0, 5)) && text.contains(marker)))
      return true;
    // Of several attempts, one that has not failed decides.
    found = query["query_id"].text();
    return progress_of(query["status"].text_or(""), "", "").state == State::failed;
  }));
  return found;
}

}  // namespace weir::databricks
