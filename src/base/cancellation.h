#pragma once

#include <atomic>
#include <cstdint>

#include "base/result.h"

namespace weir {

/// A request to stop, which long work polls. `cancel` is safe in a signal handler.
class Cancellation {
 public:
  /// For work that must run to its end, such as cleaning up after a cancelled run.
  static const Cancellation& never();

  void cancel() { cancelled_.store(true); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

  /// Fails with `cancelled` once stopping was asked for.
  Status check() const;

  /// Like `check`, after `milliseconds` or as soon as stopping is asked for.
  Status sleep(int64_t milliseconds) const;

 private:
  std::atomic<bool> cancelled_ = false;
};

}  // namespace weir
