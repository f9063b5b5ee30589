#include <sqlite3.h>

#include <map>

#include "base/cancellation.h"
#include "base/overloaded.h"
#include "state/connection.h"

namespace weir::state {

const Dialect sqlite_dialect = {
    .shared = false,
    .begin = "BEGIN IMMEDIATE",
    .lock = nullptr,
    .now_ms = "CAST((julianday('now') - 2440587.5) * 86400000 AS BIGINT)",
    .serial_key = "INTEGER PRIMARY KEY AUTOINCREMENT",
    .has_table = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = $1"};

namespace {

constexpr int busy_timeout_ms = 60'000;
constexpr size_t most_statements = 64;

class SqliteConnection final : public Connection {
 public:
  explicit SqliteConnection(std::string path) : path_(std::move(path)) {}

  Status open() {
    sqlite3* handle = nullptr;
    const int code = sqlite3_open_v2(path_.c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    handle_.reset(handle);
    if (code != SQLITE_OK) return failure();
    sqlite3_busy_timeout(handle, busy_timeout_ms);
    // Otherwise a statement is planned anew whenever it is given other values.
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_QPSG, 1, nullptr);
    WEIR_TRY(switch_to_wal());
    // An intent must be on disk before the step that it announces.
    WEIR_TRY(run("PRAGMA synchronous = FULL", {}));
    WEIR_TRY(run("PRAGMA foreign_keys = ON", {}));
    return {};
  }

  Result<Answer> run(const std::string& sql, const Parameters& parameters) override {
    sqlite3_stmt* raw = WEIR_TRY(prepared(sql));
    const std::unique_ptr<sqlite3_stmt, void (*)(sqlite3_stmt*)> in_use(
        raw, [](sqlite3_stmt* used) {
          sqlite3_reset(used);
          sqlite3_clear_bindings(used);
        });
    for (size_t i = 0; i < parameters.size(); ++i) {
      const int index = sqlite3_bind_parameter_index(raw, fmt("${}", i + 1).c_str());
      if (bind(raw, index, parameters[i]) != SQLITE_OK) return failure();
    }
    Answer answer;
    int code = SQLITE_OK;
    while ((code = sqlite3_step(raw)) == SQLITE_ROW) answer.rows.push_back(current_row(raw));
    if (code != SQLITE_DONE) return failure();
    answer.changed = sqlite3_changes64(handle_.get());
    return answer;
  }

  bool is_alive() override { return true; }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Result<sqlite3_stmt*> prepared(const std::string& sql) {
    if (const auto known = statements_.find(sql); known != statements_.end())
      return known->second.get();
    if (statements_.size() >= most_statements) statements_.clear();
    sqlite3_stmt* raw = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &raw, nullptr) != SQLITE_OK)
      return failure();
    statements_.emplace(sql, Statement(raw, sqlite3_finalize));
    return raw;
  }

  /// Two processes that open a new file together get SQLITE_BUSY here without any wait.
  Status switch_to_wal() {
    for (int waited_ms = 0;; waited_ms += 10) {
      const auto answer = run("PRAGMA journal_mode = WAL", {});
      if (answer) return {};
      if (answer.error().kind != ErrorKind::unavailable || waited_ms > busy_timeout_ms) {
        return fail(answer.error());
      }
      WEIR_TRY(Cancellation::never().sleep(10));
    }
  }

  static int bind(sqlite3_stmt* statement, int index, const Parameter& parameter) {
    return std::visit(
        Overloaded{[&](std::monostate) { return sqlite3_bind_null(statement, index); },
                   [&](int64_t number) { return sqlite3_bind_int64(statement, index, number); },
                   [&](const std::string& text) {
                     return sqlite3_bind_text64(statement, index, text.data(), text.size(),
                                                SQLITE_STATIC, SQLITE_UTF8);
                   }},
        parameter.value);
  }

  static Row current_row(sqlite3_stmt* statement) {
    Row row;
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      auto& cell = row.cells.emplace_back();
      if (const unsigned char* text = sqlite3_column_text(statement, i)) {
        cell.emplace(reinterpret_cast<const char*>(text), sqlite3_column_bytes(statement, i));
      }
    }
    return row;
  }

  std::unexpected<Error> failure() const {
    const std::string message = fmt("state database {}: {}", path_, sqlite3_errmsg(handle_.get()));
    switch (sqlite3_errcode(handle_.get())) {
      case SQLITE_CONSTRAINT: return fail(ErrorKind::conflict, message);
      case SQLITE_BUSY:
        return fail(ErrorKind::unavailable, message, "Another process is holding it; try again.");
      case SQLITE_CORRUPT:
      case SQLITE_NOTADB:
        return fail(ErrorKind::io, message,
                    "Move it aside, with its -wal and -shm files, and then run `weir state restore "
                    "FILE --yes`.");
      case SQLITE_ERROR: return fail(ErrorKind::internal, message);
      default:
        return fail(ErrorKind::io, message, "Check that its disk has room and can be written.");
    }
  }

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
  std::map<std::string, Statement> statements_;
};

}  // namespace

Result<std::unique_ptr<Connection>> connect_sqlite(const std::string& path) {
  auto connection = std::make_unique<SqliteConnection>(path);
  WEIR_TRY(connection->open());
  return connection;
}

}  // namespace weir::state
