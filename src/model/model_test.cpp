#include "model/partitioning.h"
#include "model/rows.h"
#include "testing/matchers.h"

namespace weir {
namespace {

using Pairs = std::vector<std::pair<const char*, const char*>>;

TEST(ColumnType, IsReadInAnyCaseAndUnderOtherDialectsNames) {
  const Pairs cases = {{" BIGINT ", "bigint"},
                       {"long", "bigint"},
                       {"Integer", "int"},
                       {"text", "string"},
                       {"numeric (12, 2)", "decimal(12,2)"},
                       {"decimal(38)", "decimal(38,0)"},
                       {"char(2)", "char(2)"},
                       {"timestamptz", "timestamptz"}};
  for (const auto& [text, usual] : cases)
    EXPECT_EQ(to_string(must(parse_column_type(text))), usual);
}

TEST(ColumnType, AWrongOneIsRefusedWithTheFix) {
  const Pairs cases = {
      {"bigitn", "Did you mean \"bigint\"?"}, {"decimal", "decimal(P,S)"},
      {"decimal(39,0)", "38 at most"},        {"decimal(2,3)", "decimal(P,S)"},
      {"varchar()", "Give its length"},       {"int(11)", "Leave out the brackets"}};
  for (const auto& [text, words] : cases) {
    EXPECT_TRUE(fails_with(parse_column_type(text), ErrorKind::invalid, words)) << text;
  }
}

TEST(PartitionBy, IsReadAsSparkAndTrinoWriteIt) {
  const Pairs cases = {{" site ", "site"},
                       {"identity(site)", "site"},
                       {"DAYS( at )", "day(at)"},
                       {"bucket(16,id)", "bucket(16, id)"},
                       {"truncate(name, 4)", "truncate(4, name)"}};
  for (const auto& [text, usual] : cases)
    EXPECT_EQ(to_string(must(parse_partition_by(text))), usual);
  for (const char* text : {"week(at)", "void(a)", "bucket(id)", "bucket(0, id)", "day(a, b)"}) {
    EXPECT_TRUE(fails_with(parse_partition_by(text), ErrorKind::invalid)) << text;
  }
}

TEST(PartitionBy, NeedsATypeThatItsTransformIsDefinedFor) {
  const auto check = [](const char* text, const char* type) {
    return check_partition_type(must(parse_partition_by(text)), must(parse_column_type(type)));
  };
  EXPECT_TRUE(check("hour(a)", "timestamptz"));
  EXPECT_TRUE(check("bucket(2, a)", "decimal(5,2)"));
  EXPECT_TRUE(fails_with(check("hour(a)", "date"), ErrorKind::invalid, "of type date"));
  EXPECT_TRUE(fails_with(check("truncate(2, a)", "double"), ErrorKind::invalid));
}

/// Every part but the first is broken.
class BrokenRows final : public RowSource {
 public:
  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return 8; }
  Status read(size_t part, const BatchSink&) override {
    if (part == 0) return {};
    return fail(ErrorKind::bad_data, "part " + std::to_string(part));
  }

 private:
  Columns columns_;
};

TEST(RowSource, ReportsTheFaultThatComesFirstInTheSource) {
  BrokenRows rows;
  EXPECT_TRUE(fails_with(count_rows(rows), ErrorKind::bad_data, "part 1"));
}

}  // namespace
}  // namespace weir
