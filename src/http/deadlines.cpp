#include "http/deadlines.h"

#include <sys/socket.h>
#include "base/clock.h"
#include "base/timer.h"

namespace weir::http {
namespace {

constexpr int64_t period_ms = 500;

}  // namespace

Deadlines::Deadlines()
    : timer_(every(period_ms, [this] {
        const std::scoped_lock lock(mutex_);
        for (const Watch* watch : watches_) {
          if (watch->deadline_ms_ < steady_ms()) ::shutdown(watch->socket_, SHUT_RDWR);
        }
      })) {}

Deadlines::Watch::Watch(Deadlines& all, int socket) : all_(all), socket_(socket) {
  const std::scoped_lock lock(all_.mutex_);
  all_.watches_.push_back(this);
}

Deadlines::Watch::~Watch() {
  const std::scoped_lock lock(all_.mutex_);
  all_.watches_.remove(this);
}

/// A period later, so that a wait that times out by itself can still be answered.
void Deadlines::Watch::set(int64_t limit_ms) { deadline_ms_ = steady_ms() + limit_ms + period_ms; }

}  // namespace weir::http
