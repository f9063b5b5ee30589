#include "taps/files/files_block.h"

#include "testing/matchers.h"

namespace weir::taps {
namespace {

bool glob_matches(const char* pattern, const char* path) {
  return must(Glob::parse(pattern)).matches(path);
}

TEST(Glob, AStarStaysInItsFolderAndTwoDoNot) {
  EXPECT_TRUE(glob_matches("**/*.csv", "a.csv"));
  EXPECT_TRUE(glob_matches("**/*.csv", "x/y/a.csv"));
  EXPECT_FALSE(glob_matches("*.csv", "x/a.csv"));
  EXPECT_FALSE(glob_matches("*.csv", "a_csv"));
  EXPECT_FALSE(glob_matches("*.csv", "a.csv.part"));
  EXPECT_TRUE(glob_matches("é?(1)[a-c][!x].{csv,t*}", "éü(1)by.tsv"));
  EXPECT_FALSE(glob_matches("a[!x]b", "a/b"));
}

TEST(Glob, NamedPartsGiveColumns) {
  const Glob glob = must(Glob::parse("{region}/**/orders_{day}.{csv,tsv}"));
  EXPECT_EQ(glob.values("eu/2026/orders_2026-01-02.tsv"),
            (std::vector<formats::FolderValue>{{"region", "eu"}, {"day", "2026-01-02"}}));
  EXPECT_TRUE(glob.values("orders_1.csv").empty());
}

TEST(Glob, RefusesWhatIsNoPattern) {
  for (const char* pattern : {"", "/a/*", "../*", "a[b", "{a", "{a}/{a}", "{a b}", "[z-a]"})
    EXPECT_TRUE(fails_with(Glob::parse(pattern), ErrorKind::invalid)) << pattern;
}

}  // namespace
}  // namespace weir::taps
