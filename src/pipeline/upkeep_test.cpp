#include "pipeline/upkeep.h"

#include <gtest/gtest.h>

namespace weir::pipeline {
namespace {

/// Committed at 1, 2 and so on.
std::vector<SnapshotInfo> history_of(int64_t count) {
  std::vector<SnapshotInfo> all;
  for (int64_t n = 1; n <= count; ++n) all.push_back({.committed_ms = n, .is_current = n == count});
  return all;
}

TEST(ExpiryCutoff, TakesWhatIsTooOldOrTooMany) {
  EXPECT_EQ(expiry_cutoff(history_of(100), 30, 1000, false), 30);
  EXPECT_EQ(expiry_cutoff(history_of(100), 30, 50, false), 50);
  EXPECT_EQ(expiry_cutoff(history_of(100), 0, 100, false), std::nullopt);
  EXPECT_EQ(expiry_cutoff(history_of(1), 30, 1, false), std::nullopt);
}

TEST(ExpiryCutoff, ALazyOneWaitsForATenth) {
  EXPECT_EQ(expiry_cutoff(history_of(100), 9, 1000, true), std::nullopt);
  EXPECT_EQ(expiry_cutoff(history_of(100), 10, 1000, true), 10);
}

}  // namespace
}  // namespace weir::pipeline
