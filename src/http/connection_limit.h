#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace weir::http {

/// Shares out the connections that a server may have open. One client may take them all while
/// nobody else asks, as a proxy must, but cannot keep another out. Safe to share between threads.
class ConnectionLimit {
 public:
  class Slot;

  explicit ConnectionLimit(int64_t count) : count_(count) {}

  /// Null where there is no room. When all slots are taken, a connection that has been idle for a
  /// second is closed to make room. Failing that, one of the client that has most is closed, if it
  /// has at least two more than this one. `close` must end the new connection if it is evicted in
  /// turn. It may be called from any thread, but not once the slot is destroyed.
  std::unique_ptr<Slot> take(const std::string& address, int64_t time_ms,
                             std::function<void()> close);

 private:
  struct Holder {
    std::string client;
    int64_t idle_since_ms = 0;  // INT64_MAX during a request.
    std::function<void()> close;
    bool has_slot = true;
  };

  Holder* choose_to_close(const std::string& client, int64_t time_ms);

  int64_t count_;
  int64_t taken_ = 0;
  std::mutex mutex_;
  std::list<Holder> holders_;
};

class ConnectionLimit::Slot {
 public:
  Slot(ConnectionLimit& all, std::list<Holder>::iterator holder) : all_(all), holder_(holder) {}
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot();

  /// A connection is idle until the head of a request has come whole.
  void begin_request() { idle_from(INT64_MAX); }
  void idle_from(int64_t time_ms);

 private:
  ConnectionLimit& all_;
  std::list<Holder>::iterator holder_;
};

}  // namespace weir::http
