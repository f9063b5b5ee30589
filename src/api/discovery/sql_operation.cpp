#include <algorithm>

#include "api/discovery/operations.h"
#include "api/mirror/operations.h"
#include "api/pipelines/query_result.h"
#include "api/reply_text.h"
#include "base/json.h"
#include "base/text.h"
#include "databricks/read_only.h"
#include "databricks/statements.h"
#include "databricks/warehouse.h"
#include "discovery/browse/workspaces.h"

namespace weir::api {
namespace {

constexpr int64_t most_sql_rows = 1000;

struct WarehouseRows {
  std::string sql;
  std::vector<std::string> columns;
  std::vector<JsonObject> results;
  int64_t count = 0;
  bool truncated = false;
  std::string more;
  WEIR_RECORD("", sql, columns, results, count, truncated, unless_empty(more));

  std::string text() const {
    TextTable table(
        each_of(columns, [](const std::string& name) { return TextTable::Heading{name}; }), 100);
    for (const JsonObject& row : results) {
      table.add(each_of(columns, [&](const std::string& name) {
        const Json& cell = row.members.at(name);
        return cell.is_string() ? cell.get<std::string>() : to_text(cell);
      }));
    }
    return (count == 0 ? "No rows.\n" : table.take_text()) + (truncated ? more + "\n" : "");
  }
};

/// Keeps the first rows that fit a number of bytes, each of them whole.
class FirstRows final : public ResultSink {
 public:
  FirstRows(WarehouseRows& reply, size_t most_bytes) : reply_(reply), most_bytes_(most_bytes) {}

  Status begin(const std::vector<ResultColumn>& columns) override {
    columns_ = columns;
    for (ResultColumn& column : columns_) {
      while (std::ranges::contains(reply_.columns, column.name)) column.name += '_';
      reply_.columns.push_back(column.name);
    }
    return {};
  }

  Status add(const ResultRow& row) override {
    const std::string text = row_to_json(columns_, row);
    bytes_ += text.size();
    if (!is_full())
      reply_.results.push_back({WEIR_TRY(parse_json(with_long_numbers_quoted(text)))});
    return {};
  }

  bool is_full() const { return bytes_ > most_bytes_; }

 private:
  WarehouseRows& reply_;
  size_t most_bytes_;
  size_t bytes_ = 0;
  std::vector<ResultColumn> columns_;
};

Result<databricks::Sql> statement_to_run(const JsonReader& in) {
  if (in["sql"].present() == in["table"].present())
    return fail(ErrorKind::usage, "give either SQL, or a table to take a sample of");
  if (in["sql"].present()) return databricks::check_read_only(in["sql"].text());
  return databricks::statements::select_all(WEIR_TRY(mirror::parse_table_name(in["table"].text())));
}

Result<WarehouseRows> query_workspace(const Call& call) {
  const JsonReader& in = call.input;
  const access::Context& context = call.context;
  const std::string name = in["secret"].text();
  const databricks::Sql sql = WEIR_TRY(statement_to_run(in));
  const auto secret = WEIR_TRY(discovery::WorkspaceSecret::read(context, name));
  if (!secret) return fail(no_such_secret());
  const auto chosen = WEIR_TRY(discovery::choose_warehouse(context, *secret));
  if (!chosen) {
    return fail(ErrorKind::usage, fmt("no SQL warehouse is known for secret {}", in_quotes(name)),
                "Add a warehouse field to the secret.");
  }
  const databricks::Workspace workspace =
      secret->open(context.settings, context.cancellation, chosen->as_named);
  const int64_t limit =
      std::min(in["limit"].integer_or(in["table"].present() ? 5 : 50), most_sql_rows);
  const size_t most_kilobytes = call.caller.remote && !in["limit"].present() ? 8 : 48;

  WarehouseRows reply{sql.text()};
  FirstRows rows(reply, most_kilobytes * 1000);
  const auto has_more =
      databricks::Warehouse(workspace, chosen->id, context.settings.query_timeout_seconds)
          .query(sql, {}, limit, rows);
  if (!has_more) return fail(as_upstream(workspace.with_grant(has_more.error())));
  reply.count = std::ssize(reply.results);
  reply.truncated = *has_more || rows.is_full();
  if (reply.truncated) {
    reply.more =
        fmt("There are more rows. Aggregate, select fewer columns, page with ORDER BY and "
            "OFFSET, or set limit, for up to {} rows and 48 kB.",
            with_commas(most_sql_rows));
  }
  return reply;
}

}  // namespace

Operation sql_operation() {
  using enum ParameterKind;
  return {
      .command = "sql",
      .summary = "Sample a Unity Catalog table, or run a small read-only query",
      .details =
          "It runs on the secret's warehouse, which starts if it is stopped.\n\n"
          "Examples:\n  weir sql dbx --table main.sales.orders\n"
          "  weir sql dbx \"select count(*) from main.sales.orders\"",
      .parameters = {{.name = "secret",
                      .spelling = "SECRET",
                      .help = "A Databricks secret, whose rights the query has",
                      .required = true,
                      .names = Names::secret},
                     {"sql", text, "SQL",
                      "One SELECT, WITH, SHOW or DESCRIBE in Databricks SQL, with full names"},
                     {"table", text, "--table TABLE", "CATALOG.SCHEMA.TABLE, to sample instead"},
                     {.name = "limit",
                      .kind = integer,
                      .spelling = "--limit N",
                      .help = "The most rows: 5 of a table and 50 of SQL by default, up to 1,000",
                      .least = 1}},
      .capability = "query:databricks",
      .route = "POST /api/v1/query/unity-catalog",
      .tool = "query_unity_catalog",
      .handler = query_workspace,
      .guidance =
          "It needs no pipeline. Take secret from find_data or describe_table. Give "
          "table to see what its values look like, then sql for the answer. Aggregate "
          "in SQL: replies are small, and `more` says when rows were left out. A "
          "stopped warehouse is started, which can take minutes.",
      .audit = "unity-catalog/query"};
}

}  // namespace weir::api
