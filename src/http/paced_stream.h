#pragma once

#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 100'000
#include <httplib.h>

#include "base/clock.h"
#include "http/deadlines.h"

namespace weir::http {

/// One request's use of its connection. Waiting for the client uses up its time, and each byte
/// earns a millisecond back, up to the limit.
class PacedStream final : public httplib::Stream {
 public:
  PacedStream(httplib::Stream& stream, Deadlines::Watch& watch, int64_t limit_ms)
      : stream_(stream), watch_(watch), limit_ms_(limit_ms), left_ms_(limit_ms) {}

  void end_head() { head_left_ = INT64_MAX; }
  /// The rest of a refused body is read for a moment, since a client that is cut off while it is
  /// sending never sees the answer.
  void leave_body_unread() { stop_reading_ms_ = steady_ms() + 2000; }
  /// Reading fails after that many further bytes.
  void allow(int64_t bytes) { allowed_ = bytes; }
  bool is_past_allowance() const { return allowed_ <= 0; }
  bool must_close() const { return stop_reading_ms_ != INT64_MAX || head_left_ <= longest_head; }

  ssize_t read(char* bytes, size_t size) override {
    if (head_left_ <= 0 || is_past_allowance() ||
        (stop_reading_ms_ != INT64_MAX && steady_ms() > stop_reading_ms_))
      return -1;
    const auto take = [&] { return stream_.read(bytes, size); };
    const ssize_t count = stream_.is_readable() ? take() : paced(take);
    head_left_ -= count;
    allowed_ -= std::max<ssize_t>(count, 0);
    return count;
  }
  ssize_t write(const char* bytes, size_t size) override {
    return paced([&] { return stream_.write(bytes, size); }, static_cast<int64_t>(size));
  }

  bool is_readable() const override { return stream_.is_readable(); }
  bool wait_readable() const override { return stream_.wait_readable(); }
  bool wait_writable() const override { return stream_.wait_writable(); }
  bool is_peer_alive() const override { return stream_.is_peer_alive(); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    stream_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    stream_.get_local_ip_and_port(ip, port);
  }
  socket_t socket() const override { return stream_.socket(); }
  time_t duration() const override { return stream_.duration(); }

 private:
  static constexpr int64_t longest_head = 64 << 10;

  template <class Transfer>
  ssize_t paced(Transfer transfer, int64_t earns_ms = 0) {
    if (left_ms_ <= 0) return -1;
    const int64_t started_ms = steady_ms();
    const ssize_t count = watch_.within(limit_ms_ + earns_ms, transfer);
    left_ms_ =
        std::min(limit_ms_, left_ms_ - (steady_ms() - started_ms) + std::max<ssize_t>(count, 0));
    return count;
  }

  httplib::Stream& stream_;
  Deadlines::Watch& watch_;
  int64_t limit_ms_;
  int64_t left_ms_;
  int64_t head_left_ = longest_head;
  int64_t allowed_ = INT64_MAX;
  int64_t stop_reading_ms_ = INT64_MAX;
};

}  // namespace weir::http
