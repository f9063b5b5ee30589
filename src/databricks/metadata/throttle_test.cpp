#include "databricks/metadata/throttle.h"

#include "testing/matchers.h"

namespace weir::databricks {
namespace {

class FixedAnswer final : public net::Http {
 public:
  Result<net::Response> send(const net::Request&, const Cancellation&) override {
    return net::Response{200};
  }
};

TEST(CongestionWindow, HalvesAtARefusalAndCreepsBack) {
  CongestionWindow window(8);
  const auto grown = [&](int times) {
    for (int i = 0; i < times; ++i) window.grow();
    return window.size();
  };
  EXPECT_EQ(grown(5), 8);
  window.halve();
  EXPECT_EQ(window.size(), 4);
  window.halve();
  EXPECT_EQ(window.size(), 2);
  EXPECT_EQ(grown(3), 3);
  EXPECT_EQ(grown(100), 8);
}

TEST(Throttle, SpacesRequestsOutUnderARateCap) {
  Throttle throttle(std::make_shared<FixedAnswer>(), 8, 100);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 4; ++i) must(throttle.send({}, Cancellation::never()));
  // Only a lower bound, which no load on the machine can break.
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(30));
}

}  // namespace
}  // namespace weir::databricks
