#include "pipeline/changes/traces.h"

#include <gtest/gtest.h>

namespace weir::pipeline {
namespace {

TEST(Traces, AConditionsLiteralsAreItsTextsAndNumbers) {
  EXPECT_EQ(literals_in("c1 = 42 or name like '%O''Neil%' or x_2 > 1.5"),
            (std::set<std::string>{"42", "O'Neil", "1.5"}));
  EXPECT_EQ(literals_in("a = 'never closed"), std::set<std::string>{"never closed"});
}

TEST(Traces, FindsWholeValuesHoweverTheyAreQuoted) {
  const Traces traces({"Ann \"Jo\" Lee", "a value so long that a message would cut it short"}, {});
  EXPECT_TRUE(traces.in_row(R"(1,"ANN ""JO"" LEE")"));
  EXPECT_TRUE(traces.in_row(R"({"name":"Ann \"Jo\" Lee"})"));
  EXPECT_TRUE(traces.in_message("\"a value so long that a message would…\" is no date"));
  EXPECT_FALSE(traces.in_row("Joann \"Jo\" Leeds"));
}

TEST(Traces, AShortValueCountsOnlyInARowAndOnlyIfItWasNamed) {
  const Traces traces({"42", "7"}, {"42"});
  EXPECT_TRUE(traces.in_row("42,x"));
  EXPECT_FALSE(traces.in_row("420,7"));
  EXPECT_FALSE(traces.in_message("loaded 42 rows"));
}

}  // namespace
}  // namespace weir::pipeline
