#pragma once

#include <memory>
#include <string>

#include "access/audit.h"
#include "access/secrets.h"
#include "model/settings.h"
#include "state/lease.h"

namespace weir::access {

/// Follows a piece of work as it happens. `progress` may be called from any thread.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void say(const std::string&) {}
  /// A run has been saved, and can now be asked to stop.
  virtual void run_started(const std::string& /*id*/) {}
  virtual void progress(int64_t /*done*/, int64_t /*total*/) {}
};

/// The install, and who is asking it for something. Cheap to copy. All that it refers to must
/// outlive it.
struct Context {
  const Settings& settings;
  state::Database& database;
  std::string install_id;
  Actor actor;
  const Cancellation& cancellation;
  Observer& observer;

  Secrets secrets() const { return {database, settings}; }

  /// Null where someone else holds the lease of that name.
  Result<std::unique_ptr<state::Lease>> try_lease(const std::string& name) const {
    return state::Lease::try_acquire(database, name, lease_options());
  }

  state::LeaseOptions lease_options() const {
    return state::LeaseOptions::in_home(settings.home, settings.lease_seconds);
  }

  /// A copy that uses other settings, such as shorter retries, and another cancellation.
  Context with(const Settings& other_settings, const Cancellation& other_cancellation) const {
    return {other_settings, database, install_id, actor, other_cancellation, observer};
  }
};

}  // namespace weir::access
