#include "base/cancellation.h"

#include <algorithm>
#include <thread>

#include "base/clock.h"

namespace weir {

const Cancellation& Cancellation::never() {
  static const Cancellation instance;
  return instance;
}

Status Cancellation::check() const {
  if (cancelled()) return fail(ErrorKind::cancelled, "cancelled");
  return {};
}

Status Cancellation::sleep(int64_t milliseconds) const {
  // Polled, because a signal handler may not notify a condition variable.
  const int64_t end = steady_ms() + milliseconds;
  for (int64_t left = milliseconds; left > 0 && !cancelled(); left = end - steady_ms()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min<int64_t>(left, 20)));
  }
  return check();
}

}  // namespace weir
