#include "http/connection_limit.h"

#include <arpa/inet.h>

#include <map>

#include "base/assert.h"

namespace weir::http {
namespace {

/// Long enough for a new connection's request to arrive.
constexpr int64_t least_idle_ms = 1000;

/// Whoever has one IPv6 address usually has its whole /64.
std::string client_at(const std::string& address) {
  in6_addr six{};
  if (inet_pton(AF_INET6, address.c_str(), &six) != 1 || IN6_IS_ADDR_V4MAPPED(&six)) return address;
  return {six.s6_addr, six.s6_addr + 8};
}

}  // namespace

std::unique_ptr<ConnectionLimit::Slot> ConnectionLimit::take(const std::string& address,
                                                             int64_t time_ms,
                                                             std::function<void()> close) {
  const std::string client = client_at(address);
  const std::scoped_lock lock(mutex_);
  if (taken_ < count_) {
    ++taken_;
  } else if (Holder* evicted = choose_to_close(client, time_ms)) {
    evicted->has_slot = false;
    evicted->close();
  } else {
    return nullptr;
  }
  return std::make_unique<Slot>(
      *this, holders_.insert(holders_.begin(), {client, time_ms, std::move(close)}));
}

/// The longest idle one, and among busy ones the newest, which has least to lose.
ConnectionLimit::Holder* ConnectionLimit::choose_to_close(const std::string& new_client,
                                                          int64_t time_ms) {
  std::map<std::string, int64_t> held;
  for (const Holder& holder : holders_) held[holder.client] += holder.has_slot ? 1 : 0;
  Holder* idlest = nullptr;
  Holder* of_largest = nullptr;
  for (Holder& holder : holders_) {
    if (!holder.has_slot) continue;
    if (idlest == nullptr || holder.idle_since_ms < idlest->idle_since_ms) idlest = &holder;
    const int64_t lead = of_largest == nullptr ? 1 : held[holder.client] - held[of_largest->client];
    if (lead > 0 || (lead == 0 && holder.idle_since_ms < of_largest->idle_since_ms))
      of_largest = &holder;
  }
  if (idlest != nullptr && idlest->idle_since_ms <= time_ms - least_idle_ms) return idlest;
  return of_largest != nullptr && held[of_largest->client] > held[new_client] + 1 ? of_largest
                                                                                  : nullptr;
}

ConnectionLimit::Slot::~Slot() {
  const std::scoped_lock lock(all_.mutex_);
  if (holder_->has_slot) --all_.taken_;
  WEIR_ASSERT(all_.taken_ >= 0);
  all_.holders_.erase(holder_);
}

void ConnectionLimit::Slot::idle_from(int64_t time_ms) {
  const std::scoped_lock lock(all_.mutex_);
  holder_->idle_since_ms = time_ms;
}

}  // namespace weir::http
