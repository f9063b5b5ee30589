#include <gmock/gmock.h>

#include "http/address.h"
#include "http/connection_limit.h"
#include "testing/matchers.h"

namespace weir::http {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

bool answers_beyond_loopback(const std::string& host, std::vector<std::string> allowed = {}) {
  const api::ServerSettings settings{.listen = "weir.corp:80", .allowed_hosts = std::move(allowed)};
  return check_origin({.headers = {{"host", host}}}, settings, false).has_value();
}

TEST(Hosts, BeyondLoopbackOnlyTheServersOwnNamesAreAnswered) {
  for (const char* host : {"192.0.2.7:8080", "[2001:db8::1]:8080", "localhost", "WEIR.corp"})
    EXPECT_TRUE(answers_beyond_loopback(host)) << host;
  for (const char* host : {"rebound.example", "192.0.2.7.rebound.example", "weir.corp.example"})
    EXPECT_FALSE(answers_beyond_loopback(host)) << host;
  EXPECT_TRUE(answers_beyond_loopback("data.example:443", {"data.example"}));
}

TEST(Keys, OneInTheAddressIsTakenOnlyWhereNoProxyCanHaveSeenIt) {
  Request request{.path = "/mcp", .query = {{"api_key", "k"}}, .headers = {{"host", "localhost"}}};
  EXPECT_EQ(must(key_of(request, true)), "k");
  EXPECT_FALSE(key_of(request, false));
  request.headers["x-forwarded-for"] = "192.0.2.7";
  EXPECT_FALSE(key_of(request, true));
  request.headers = {{"host", "data.example"}};
  EXPECT_FALSE(key_of(request, true));
}

class Sharing : public ::testing::Test {
 protected:
  /// Returns whether it got a slot. Connections are numbered in the order of their coming.
  bool connect(const std::string& address, int64_t time_ms = 0, bool is_busy = true) {
    const size_t number = taken.size();
    const auto& slot = taken.emplace_back(
        limit.take(address, time_ms, [this, number] { closed.push_back(number); }));
    if (slot != nullptr && is_busy) slot->begin_request();
    return slot != nullptr;
  }

  ConnectionLimit limit{4};
  std::vector<std::unique_ptr<ConnectionLimit::Slot>> taken;
  std::vector<size_t> closed;
};

TEST_F(Sharing, OneClientMayHaveAllUntilAnotherAsks) {
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(connect("192.0.2.1"));
  EXPECT_FALSE(connect("192.0.2.1"));
  EXPECT_TRUE(connect("192.0.2.2"));
  EXPECT_TRUE(connect("192.0.2.2"));
  EXPECT_FALSE(connect("192.0.2.2"));
  EXPECT_FALSE(connect("192.0.2.1"));
  EXPECT_THAT(closed, ElementsAre(3, 2));
}

TEST_F(Sharing, TheAddressesOfOneIpv6NetworkAreOneClient) {
  for (const char* address : {"2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8::4"})
    EXPECT_TRUE(connect(address));
  EXPECT_FALSE(connect("2001:db8::5"));
  EXPECT_TRUE(connect("2001:db8:1::1"));
}

TEST_F(Sharing, AnIdleConnectionGivesWayEvenToItsOwnAddress) {
  for (int i = 0; i < 4; ++i) connect("192.0.2.1", i, i % 2 == 0);
  EXPECT_FALSE(connect("192.0.2.1", 500));
  EXPECT_THAT(closed, IsEmpty());
  EXPECT_TRUE(connect("192.0.2.1", 2000));
  EXPECT_THAT(closed, ElementsAre(1));
}

TEST_F(Sharing, ASlotThatWasLostIsNotFreedASecondTime) {
  for (int i = 0; i < 4; ++i) connect("192.0.2.1");
  connect("192.0.2.2");
  taken[3].reset();
  EXPECT_FALSE(connect("192.0.2.1"));
  taken[0].reset();
  EXPECT_TRUE(connect("192.0.2.1"));
}

}  // namespace
}  // namespace weir::http
