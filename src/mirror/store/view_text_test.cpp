#include "mirror/store/view_text.h"

#include "base/text.h"
#include "testing/matchers.h"

namespace weir::mirror {
namespace {

CatalogObject view_with(const std::string& text, const std::string& type = "VIEW") {
  CatalogObject view;
  view.name = {"c", "s", "v"};
  view.type = type;
  view.definition = text;
  return view;
}

std::string tables_in(const std::string& text, const std::string& type = "VIEW") {
  const std::set<std::string> tables = tables_read_by(view_with(text, type));
  return join({tables.begin(), tables.end()}, " ");
}

TEST(ViewText, NamesTheTablesThatItReads) {
  EXPECT_EQ(tables_in("SELECT a, b FROM T x, o.u JOIN `X y`.o.w ON 1"), "c.o.u c.s.t x y.o.w");
  EXPECT_EQ(tables_in("with n as (select 1 from t) select * from n, (select a, b from u) z"),
            "c.s.t c.s.u");
  EXPECT_EQ(tables_in("select 'from a' /* from b */ from t -- join d"), "c.s.t");
  EXPECT_EQ(tables_in("version: 0.1\nsource: \"a.b.t\"", "METRIC_VIEW"), "a.b.t");
}

TEST(ViewText, MayReadAColumnThatItNamesOrThatAStarCovers) {
  const auto reads = [](const std::string& text) {
    return may_read_columns(view_with(text), {"status"});
  };
  EXPECT_TRUE(reads("select id from t where t.Status = 1"));
  EXPECT_TRUE(reads("select id, t.* from t"));
  EXPECT_FALSE(reads("select count(*), a * b, 'status' from t"));
}

}  // namespace
}  // namespace weir::mirror
