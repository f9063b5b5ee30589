#include "state/lease.h"

#include <sys/stat.h>

#include "base/best_effort.h"
#include "base/digest.h"
#include "base/folder.h"
#include "base/text.h"
#include "base/timer.h"

namespace weir::state {
namespace {

/// Names the file lock's reach: equal only for processes that would have met at that lock.
std::string site_of(const Database& database, const File& lock) {
  if (!database.dialect().shared) return "local";
  struct stat facts{};
  const auto boot = read_file("/proc/sys/kernel/random/boot_id");
  if (!boot || ::stat(lock.path().c_str(), &facts) != 0) return "";
  return fmt("{}/{}/{}", trim(*boot), facts.st_dev, facts.st_ino);
}

/// A row with the new epoch, if the lease was free. The caller holds the file lock, so a holder
/// from the same site is dead.
Result<std::optional<Row>> take(Database& database, const std::string& name,
                                const std::string& site, int64_t duration_ms) {
  const Dialect& dialect = database.dialect();
  // A row that its holder has locked is in use, and waiting for it would hold up other work.
  auto taken = WEIR_TRY(database.query_first(
      fmt(R"sql(
    UPDATE leases SET epoch = epoch + 1, site = $2, expires_at = {} + $3 WHERE name IN (
      SELECT name FROM leases WHERE name = $1 AND (expires_at <= {} OR (site = $2 AND site <> '')) {})
    RETURNING epoch)sql",
          dialect.now_ms, dialect.now_ms, dialect.shared ? "FOR UPDATE SKIP LOCKED" : ""),
      {name, site, duration_ms}));
  if (taken || WEIR_TRY(database.query_first("SELECT 1 FROM leases WHERE name = $1", {name})))
    return taken;
  return database.query_first(
      fmt("INSERT INTO leases VALUES ($1, 1, $2, {} + $3) ON CONFLICT DO NOTHING RETURNING epoch",
          dialect.now_ms),
      {name, site, duration_ms});
}

}  // namespace

Result<std::unique_ptr<Lease>> Lease::try_acquire(Database& database, const std::string& name,
                                                  const LeaseOptions& options) {
  WEIR_TRY(make_folders(options.lock_folder, 0700));
  File lock = WEIR_TRY(File::open_or_create(fmt("{}/{}", options.lock_folder, sha256(name))));
  if (!WEIR_TRY(lock.try_lock())) return nullptr;

  const auto taken = WEIR_TRY(take(database, name, site_of(database, lock), options.duration_ms));
  if (!taken) return nullptr;
  return std::make_unique<Lease>(database, name, taken->integer(0), options.duration_ms,
                                 std::move(lock));
}

Result<std::unique_ptr<Lease>> Lease::acquire(Database& database, const std::string& name,
                                              const LeaseOptions& options,
                                              const Cancellation& cancellation,
                                              const std::function<void()>& on_wait) {
  for (bool first = true;; first = false) {
    if (auto lease = WEIR_TRY(try_acquire(database, name, options))) return lease;
    if (first && on_wait) on_wait();
    WEIR_TRY(cancellation.sleep(25));
  }
}

Lease::Lease(Database& database, std::string name, int64_t epoch, int64_t duration_ms, File lock)
    : database_(database),
      name_(std::move(name)),
      epoch_(epoch),
      duration_ms_(duration_ms),
      lock_(std::move(lock)) {
  if (!database.dialect().shared) return;  // The file lock alone decides.
  // A lost lease shows at the next `fenced`.
  heartbeat_ =
      every(duration_ms_ / 3, [this] { best_effort("renewing a lease", extend(duration_ms_)); });
}

Lease::~Lease() {
  if (!heartbeat_.joinable()) return;
  heartbeat_.request_stop();
  heartbeat_.join();
  best_effort("giving up a lease", extend(0));  // Failing that, it runs out by itself.
}

Status Lease::fenced(const std::function<Status()>& work) {
  return database_.transaction([&]() -> Status {
    WEIR_TRY(extend(duration_ms_));  // Also locks the row against a takeover until we commit.
    return work();
  });
}

Status Lease::extend(int64_t duration_ms) {
  const int64_t changed = WEIR_TRY(
      database_.execute(fmt("UPDATE leases SET expires_at = {} + $3 WHERE name = $1 AND epoch = $2",
                            database_.dialect().now_ms),
                        {name_, epoch_, duration_ms}));
  if (changed == 1) return {};
  return fail(ErrorKind::conflict,
              fmt("another process took over {} while this one was silent", name_),
              "See `weir runs` for what became of the work.");
}

}  // namespace weir::state
