#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

#include "net/http.h"

namespace weir::databricks {

/// How many requests may be in flight: additive increase, multiplicative decrease.
class CongestionWindow {
 public:
  explicit CongestionWindow(int64_t most) : most_(static_cast<double>(most)), size_(most_) {}

  int64_t size() const { return static_cast<int64_t>(size_); }
  void grow() { size_ = std::min(most_, size_ + 1 / size_); }
  void halve() { size_ = std::max(1.0, size_ / 2); }

 private:
  double most_;
  double size_;
};

/// Bounds the requests in flight by a window that halves at each 429, and can cap their rate. It
/// also counts them. Safe to share between threads.
class Throttle final : public net::Http {
 public:
  /// A `per_second` of 0 is no cap.
  Throttle(std::shared_ptr<net::Http> http, int64_t most_in_flight, int64_t per_second);

  Result<net::Response> send(const net::Request& request,
                             const Cancellation& cancellation) override;

  /// Neither includes polls, chunks or sign-in.
  int64_t rest_calls() const { return rest_calls_; }
  int64_t statements() const { return statements_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// Waits for a turn, and returns how often the bound had been halved by then.
  Result<int64_t> enter(const Cancellation& cancellation);
  void leave(int64_t halvings, const net::Request& request, const Result<net::Response>& outcome);

  std::shared_ptr<net::Http> http_;
  Clock::duration spacing_;
  std::atomic<int64_t> rest_calls_ = 0;
  std::atomic<int64_t> statements_ = 0;

  std::mutex mutex_;
  std::condition_variable freed_;
  CongestionWindow window_;
  int64_t in_flight_ = 0;
  int64_t halvings_ = 0;
  Clock::time_point next_start_;
};

}  // namespace weir::databricks
