#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <thread>

namespace weir::http {

/// Shuts down sockets that are past their deadline. A timeout on a socket starts again with each
/// byte, and TLS waits for many bytes in one call.
class Deadlines {
 public:
  /// One socket's, which must stay open for as long as this lives.
  class Watch {
   public:
    Watch(Deadlines& all, int socket);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    /// The result of `wait`, which fails if it takes much longer than `limit_ms`.
    template <class Wait>
    auto within(int64_t limit_ms, Wait wait) {
      set(limit_ms);
      const auto result = wait();
      deadline_ms_ = INT64_MAX;
      return result;
    }

   private:
    friend class Deadlines;
    void set(int64_t limit_ms);

    Deadlines& all_;
    int socket_;
    std::atomic<int64_t> deadline_ms_ = INT64_MAX;
  };

  Deadlines();

 private:
  std::mutex mutex_;
  std::list<const Watch*> watches_;
  std::jthread timer_;
};

}  // namespace weir::http
