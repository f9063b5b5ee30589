#include "iceberg/table/timeline.h"

#include <gtest/gtest.h>

namespace weir::iceberg {
namespace {

std::vector<Period> periods_of(const std::vector<Version>& versions) {
  std::vector<Period> periods;
  periods.reserve(versions.size());
  for (const Version& version : versions) periods.push_back(version.period);
  return periods;
}

constexpr RowKey content_a{1};
constexpr RowKey content_b{2};

TEST(Timeline, AnUnchangedRowMakesNoVersion) {
  const std::vector<StoredVersion> stored = {{1, content_a, {1, {}}}};
  const std::vector<Arrival> arrivals = {{RowEvent::upsert, 5, content_a}};
  const auto versions = plan_versions(stored, arrivals, {});
  EXPECT_EQ(periods_of(versions), (std::vector<Period>{{1, {}}}));
  EXPECT_EQ(versions.at(0).arrival, std::nullopt);
}

TEST(Timeline, ALateRowSplitsAVersionThatWasSeenAgainAfterIt) {
  const std::vector<StoredVersion> stored = {{1, content_a, {1, {}}}};
  const std::vector<Arrival> arrivals = {{RowEvent::upsert, 3, content_b},
                                         {RowEvent::earlier_upsert, 5, {}}};
  EXPECT_EQ(periods_of(plan_versions(stored, arrivals, {})),
            (std::vector<Period>{{1, 3}, {3, 5}, {5, {}}}));
}

TEST(Timeline, ARemovalLeavesAGap) {
  const std::vector<Arrival> arrivals = {{RowEvent::upsert, 7, content_a},
                                         {RowEvent::removal, 4, {}},
                                         {RowEvent::upsert, 1, content_a}};
  EXPECT_EQ(periods_of(plan_versions({}, arrivals, {})), (std::vector<Period>{{1, 4}, {7, {}}}));
}

TEST(Timeline, AClockThatWentBackMakesNoOverlap) {
  const std::vector<StoredVersion> stored = {{1, content_a, {100, {}}}};
  const std::vector<Arrival> arrivals = {{RowEvent::upsert, 2, content_b}};
  EXPECT_EQ(periods_of(plan_versions(stored, arrivals, 50)),
            (std::vector<Period>{{100, 101}, {101, {}}}));
}

}  // namespace
}  // namespace weir::iceberg
