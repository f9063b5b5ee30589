#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/result.h"
#include "state/connection.h"

namespace weir::state {

/// The state database, on SQLite or PostgreSQL. Safe to share between threads.
///
/// Statements are written in SQL that both run, with parameters `$1`, `$2` and so on. Inside
/// `transaction`, the calling thread's statements all belong to it.
class Database {
 public:
  using Connect = std::function<Result<std::unique_ptr<Connection>>()>;

  static Result<std::unique_ptr<Database>> open_sqlite(const std::string& path);
  /// Given `silence_ms`, the server ends a session that stays silent inside a transaction for that
  /// long. A frozen process would otherwise hold its locks for ever.
  static Result<std::unique_ptr<Database>> open_postgres(const std::string& url,
                                                         int64_t silence_ms = 0);

  Database(Dialect dialect, Connect connect) : dialect_(dialect), connect_(std::move(connect)) {}

  const Dialect& dialect() const { return dialect_; }

  Result<std::vector<Row>> query(const std::string& sql, const Parameters& parameters = {});
  Result<std::optional<Row>> query_first(const std::string& sql, const Parameters& parameters = {});

  /// Returns the number of rows changed.
  Result<int64_t> execute(const std::string& sql, const Parameters& parameters = {});

  /// Commits what `work` did, or nothing if it fails. A nested call joins the outer one.
  /// Keep it short and free of network calls: SQLite has one writer.
  Status transaction(const std::function<Status()>& work);

  /// Waits until no other transaction holds `name`, then holds it until this one ends.
  /// Requires a transaction.
  Status serialize_on(const std::string& name);

  /// Writes the tables' storage anew, so that nothing is left of what was overwritten or deleted.
  Status reclaim(const std::vector<std::string>& tables);

 private:
  Result<Answer> run(const std::string& sql, const Parameters& parameters);
  Connection* transaction_connection();
  /// A connection that its holder has to itself.
  class Loan;

  Dialect dialect_;
  Connect connect_;
  std::mutex mutex_;
  std::atomic<int> lent_ = 0;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::map<std::thread::id, Connection*> in_transaction_;
};

}  // namespace weir::state
