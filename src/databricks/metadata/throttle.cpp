#include "databricks/metadata/throttle.h"

#include <algorithm>

#include "net/retry.h"

namespace weir::databricks {

Throttle::Throttle(std::shared_ptr<net::Http> http, int64_t most_in_flight, int64_t per_second)
    : http_(std::move(http)),
      spacing_(std::chrono::microseconds(per_second > 0 ? 1'000'000 / per_second : 0)),
      window_(most_in_flight) {}

Result<net::Response> Throttle::send(const net::Request& request,
                                     const Cancellation& cancellation) {
  const int64_t halvings = WEIR_TRY(enter(cancellation));
  if (request.url.contains("/api/") && !request.url.contains("/api/2.0/sql/")) ++rest_calls_;
  if (request.url.ends_with("/sql/statements")) ++statements_;
  Result<net::Response> outcome = http_->send(request, cancellation);
  leave(halvings, request, outcome);
  return outcome;
}

Result<int64_t> Throttle::enter(const Cancellation& cancellation) {
  constexpr auto between_checks = std::chrono::milliseconds(100);
  std::unique_lock lock(mutex_);
  for (auto now = Clock::now();; now = Clock::now()) {
    WEIR_TRY(cancellation.check());
    const bool has_room = in_flight_ < window_.size();
    if (has_room && now >= next_start_) {
      ++in_flight_;
      next_start_ = now + spacing_;
      return halvings_;
    }
    const auto next_check = now + between_checks;
    freed_.wait_until(lock, has_room ? std::min(next_start_, next_check) : next_check);
  }
}

void Throttle::leave(int64_t halvings, const net::Request& request,
                     const Result<net::Response>& outcome) {
  const std::scoped_lock lock(mutex_);
  --in_flight_;
  if (!outcome || outcome->status != 429) {
    window_.grow();
  } else if (halvings == halvings_) {  // One burst of refusals counts once.
    ++halvings_;
    window_.halve();
    const int64_t asked_ms = net::retry_delay_ms(request, outcome, 0).value_or(0);
    const auto pause = std::chrono::milliseconds(std::min<int64_t>(asked_ms, 10'000));
    next_start_ = std::max(next_start_, Clock::now() + pause);
  }
  freed_.notify_all();
}

}  // namespace weir::databricks
