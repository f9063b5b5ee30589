#include "search/index.h"

#include "search/index/postings.h"
#include "search/index/tokens.h"
#include "state/test_database.h"

namespace weir::search {
namespace {

class IndexTest : public state::DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (!IsSkipped()) must(state::migrate(database(), {index_migrations()}));
  }

  /// Each word with the number of entries that have it.
  std::string counted_words() {
    std::vector<std::string> words;
    for (const state::Row& row :
         must(database().query("SELECT word, entries FROM search_words ORDER BY scope, word"))) {
      words.push_back(row.text(0) + row.text(1));
    }
    return join(words, " ");
  }

  size_t having(int64_t scope, Zone zone, const std::string& stem) {
    const Probe probe = {{{Tokens(scope).stem(zone, stem)}}, 999};
    return must(Postings::of(database())->matching({probe})).at(0).size();
  }
};

TEST_P(IndexTest, KeepsTokensAndCountsInStepWithItsEntries) {
  Index index(database(), "dbx");
  must(index.put({{.name = {"c", "s", "orders"}, .columns = {{"total"}, {"größe"}}},
                  {.name = {"c", "s", "items"}, .columns = {{"total"}}}}));
  EXPECT_EQ(counted_words(), "c2 grosse1 items1 orders1 s2 total2");
  EXPECT_EQ(having(1, Zone::body, "total"), 2);

  must(index.put({{.name = {"c", "s", "orders"}, .columns = {{"price"}}},
                  {.name = {"c", "s", "items"}, .columns = {{"total"}}}}));
  EXPECT_EQ(counted_words(), "c2 items1 orders1 price1 s2 total1");
  EXPECT_EQ(having(1, Zone::body, "total"), 1);

  must(index.remove({"c.s.items", "c.s.items", "c.s.unknown"}));
  EXPECT_EQ(counted_words(), "c1 orders1 price1 s1");
  EXPECT_EQ(having(1, Zone::body, "total"), 0);
}

TEST_P(IndexTest, ClearsOneSecretAlone) {
  std::vector<Document> many;
  many.reserve(300);
  for (int i = 0; i < 300; ++i) many.push_back({.name = {"c", "s", fmt("orders_{}", i)}});
  must(Index(database(), "first").put(many));
  must(Index(database(), "second").put({many.front()}));
  EXPECT_EQ(having(1, Zone::name, "order"), 300);

  must(Index(database(), "first").clear());
  EXPECT_EQ(having(1, Zone::name, "order"), 0);
  EXPECT_EQ(having(2, Zone::name, "order"), 1);
  EXPECT_EQ(counted_words(), "01 c1 orders1 s1");
}

TEST_P(IndexTest, RollsBackWithItsCallersTransaction) {
  const Status failed = database().transaction([&]() -> Status {
    WEIR_TRY(Index(database(), "dbx").put({{.name = {"c", "s", "orders"}}}));
    return fail(ErrorKind::io, "the disk is full");
  });
  EXPECT_TRUE(fails_with(failed, ErrorKind::io));
  EXPECT_EQ(counted_words(), "");
  EXPECT_EQ(having(1, Zone::name, "order"), 0);
}

INSTANTIATE_TEST_SUITE_P(On, IndexTest, state::both_databases(), state::database_name);

TEST(StoredDocument, ComesBackAsItWas) {
  const Document document = {
      .name = {"c", "s", "t"},
      .comment = "two\nlines",
      .tags = {{"pii", ""}, {"tier", "gold"}},
      .columns = {{"a", "first", {{"k", "v"}}}, {"b"}},
      .foreign_keys = {{{"a", "b"}, {"c", "s", "u"}, {"x", "y"}}, {{"b"}, {"c", "s", "v"}}}};
  EXPECT_EQ(decode(encode(document)), document);
  EXPECT_EQ(decode(encode({.comment = "a\x1Ez\x1F\xFF"})).comment, "a z \uFFFD");
}

}  // namespace
}  // namespace weir::search
