#include "sql/duckdb.h"

#include <arrow-adbc/adbc.h>
#include <arrow/array/array_binary.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include <atomic>
#include <thread>

#include "base/best_effort.h"
#include "base/clock.h"
#include "base/text.h"
#include "model/arrow.h"

extern "C" AdbcStatusCode duckdb_adbc_init(int version, void* driver, AdbcError* error);

namespace weir::sql {
namespace {

class AdbcDuckDb final : public DuckDb {
 public:
  AdbcDuckDb(Limits limits, const Cancellation& cancellation)
      : limits_(std::move(limits)), cancellation_(cancellation) {}

  ~AdbcDuckDb() override {
    watchdog_ = {};
    if (connection_.private_data != nullptr)
      best_effort("close DuckDB's connection", call(driver_.ConnectionRelease, &connection_));
    if (database_.private_data != nullptr)
      best_effort("close DuckDB", call(driver_.DatabaseRelease, &database_));
  }

  Status open() {
    WEIR_TRY(call(duckdb_adbc_init, ADBC_VERSION_1_1_0, &driver_));
    WEIR_TRY(call(driver_.DatabaseNew, &database_));
    for (const char* option : {"autoinstall_known_extensions", "autoload_known_extensions",
                               "allow_community_extensions", "allow_persistent_secrets"}) {
      WEIR_TRY(call(driver_.DatabaseSetOption, &database_, option, "false"));
    }
    WEIR_TRY(call(driver_.DatabaseInit, &database_));
    WEIR_TRY(call(driver_.ConnectionNew, &connection_));
    WEIR_TRY(call(driver_.ConnectionInit, &connection_, &database_));
    watchdog_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    WEIR_TRY(execute(fmt("SET memory_limit = '{}MiB'", limits_.memory_mb)));
    WEIR_TRY(execute(fmt("SET temp_directory = {}", literal(limits_.spill_folder))));
    return execute("SET TimeZone = 'UTC'");
  }

  Status allow_only(const std::vector<std::string>& files) override {
    std::vector<std::string> paths;
    paths.reserve(files.size());
    for (const std::string& file : files) paths.push_back(literal(file));
    WEIR_TRY(execute(fmt("SET allowed_paths = [{}]", join(paths, ", "))));
    WEIR_TRY(execute("SET enable_external_access = false"));
    return execute("SET lock_configuration = true");
  }

  Status execute(const std::string& statement) override { return for_each_row(statement, nullptr); }

  Status for_each_row(const std::string& statement,
                      const std::function<Status(const ResultRow&)>& use) override {
    AdbcStatement handle{};
    WEIR_TRY(call(driver_.StatementNew, &connection_, &handle));
    const Status status = run(handle, statement, use);
    best_effort("release a statement", call(driver_.StatementRelease, &handle));
    return status;
  }

 private:
  Status run(AdbcStatement& handle, const std::string& statement,
             const std::function<Status(const ResultRow&)>& use) {
    ArrowArrayStream stream{};
    WEIR_TRY(watched([&]() -> Status {
      WEIR_TRY(call(driver_.StatementSetSqlQuery, &handle, statement.c_str()));
      return call(driver_.StatementExecuteQuery, &handle, &stream, nullptr);
    }));
    const auto reader = WEIR_TRY(checked(arrow::ImportRecordBatchReader(&stream)));
    while (true) {
      std::shared_ptr<arrow::RecordBatch> batch;
      WEIR_TRY(watched([&] { return checked(reader->ReadNext(&batch)); }));
      if (batch == nullptr) return {};
      if (use) WEIR_TRY(hand_over(*batch, use));
    }
  }

  static Status hand_over(const arrow::RecordBatch& batch,
                          const std::function<Status(const ResultRow&)>& use) {
    std::vector<const arrow::StringArray*> columns;
    for (const auto& column : batch.columns()) {
      columns.push_back(dynamic_cast<const arrow::StringArray*>(column.get()));
      if (columns.back() == nullptr)
        return fail(ErrorKind::internal, "a result column is not text");
    }
    ResultRow row(columns.size());
    for (int64_t i = 0; i < batch.num_rows(); ++i) {
      for (size_t c = 0; c < columns.size(); ++c) row[c] = (*columns[c])[i];
      WEIR_TRY(use(row));
    }
    return {};
  }

  /// Runs a call into DuckDB under the watchdog's eye, and names the limit that ended it.
  Status watched(const std::function<Status()>& work) {
    const int64_t started = steady_ms();
    deadline_ms_ = started + limits_.timeout_seconds * 1000 - spent_ms_;
    const Status status = work();
    deadline_ms_ = idle;
    spent_ms_ += steady_ms() - started;
    // An interrupted stream can end as if it were complete, so these come before `status`.
    WEIR_TRY(cancellation_.check());
    if (spent_ms_ >= limits_.timeout_seconds * 1000) {
      return fail(ErrorKind::timed_out,
                  fmt("the query passed its time limit of {} s", limits_.timeout_seconds),
                  fmt("Narrow it, or raise {}.", limits_.timeout_setting));
    }
    if (status) return {};
    if (status.error().message.starts_with("Out of Memory Error")) {
      return fail(ErrorKind::invalid,
                  fmt("the query passed its memory limit of {} MiB", limits_.memory_mb),
                  "Narrow it, or raise WEIR_QUERY_MEMORY_MB.");
    }
    // When one of a stream's threads fails, the reader may see only that it was stopped.
    const bool cause_lost = status.error().message.contains("INTERRUPT Error");
    return fail(cause_lost ? ErrorKind::internal : ErrorKind::invalid, status.error().message);
  }

  void watch(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      const int64_t deadline = deadline_ms_;
      if (deadline != idle && (steady_ms() > deadline || cancellation_.cancelled())) {
        best_effort("cancel a statement", call(driver_.ConnectionCancel, &connection_));
      }
    }
  }

  template <class Function, class... Arguments>
  static Status call(Function function, Arguments... arguments) {
    AdbcError error{};
    const AdbcStatusCode code = function(arguments..., &error);
    std::string message = error.message != nullptr ? error.message : "DuckDB failed";
    if (error.release != nullptr) error.release(&error);
    if (code != ADBC_STATUS_OK) return fail(ErrorKind::invalid, std::move(message));
    return {};
  }

  static constexpr int64_t idle = -1;

  Limits limits_;
  const Cancellation& cancellation_;
  AdbcDriver driver_{};
  AdbcDatabase database_{};
  AdbcConnection connection_{};
  int64_t spent_ms_ = 0;
  std::atomic<int64_t> deadline_ms_ = idle;
  std::jthread watchdog_;
};

}  // namespace

Result<std::unique_ptr<DuckDb>> DuckDb::open(const Limits& limits,
                                             const Cancellation& cancellation) {
  auto database = std::make_unique<AdbcDuckDb>(limits, cancellation);
  WEIR_TRY(database->open());
  return database;
}

Status without_excerpt(Status status) {
  if (!status) {
    std::string& message = status.error().message;
    message = trim(message.substr(0, message.find("\n\nLINE ")));
  }
  return status;
}

std::string identifier(std::string_view name) {
  return fmt("\"{}\"", replace_all(name, "\"", "\"\""));
}
std::string literal(std::string_view text) { return fmt("'{}'", replace_all(text, "'", "''")); }

}  // namespace weir::sql
