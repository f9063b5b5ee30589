#include "search/search.h"

#include <random>

#include "search/index.h"
#include "search/text/words.h"
#include "state/test_database.h"

namespace weir::search {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Names = std::vector<std::string>;

Document table(const std::string& name, const std::string& columns = "") {
  const Names parts = split(name.contains('.') ? name : "c.s." + name, '.');
  Document document{.name = {parts[0], parts[1], parts[2]}};
  for (const std::string& column : split(columns, ' ')) document.columns.push_back({column});
  return document;
}

Names names_in(const Results& results) {
  Names names;
  for (const Hit& hit : results.hits) names.push_back(hit.document.name.table);
  return names;
}

TEST(Words, SplitAndFold) {
  const TextMap cases = {{"shipTo_Address2", "ship to address 2"},
                         {"HTTPServer userIDs", "http server user ids"},
                         {"s3 co2 2nd 2024sales", "s3 co2 2nd 2024 sales"},
                         {"Crème BRÛLÉE, Straße Øl cafe\u0301", "creme brulee strasse ol cafe"},
                         {"Заказы 顧客", "заказы 顧 客"},
                         {"a\xFF\"b\"*", "a b"}};
  for (const auto& [text, expected] : cases) {
    Names words;
    for (const Word& word : words_of(text)) words.push_back(word.text);
    EXPECT_EQ(join(words, " "), expected);
  }
}

TEST(Words, FormsShareAStem) {
  const TextMap cases = {{"cities", "city"},     {"shipped", "shipping"},
                         {"statuses", "status"}, {"warehouses", "warehouse"},
                         {"children", "child"},  {"causes", "cause"}};
  for (const auto& [first, second] : cases) EXPECT_EQ(stem_of(first), stem_of(second));
  EXPECT_NE(stem_of("country"), stem_of("count"));
}

class SearchTest : public state::DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (!IsSkipped()) must(state::migrate(database(), {index_migrations()}));
  }

  void have(const std::vector<Document>& documents) {
    must(Index(database(), "dbx").put(documents));
    documents_.append_range(documents);
  }

  Results indexed(const std::string& text) {
    request.query = Query::parse(text);
    return must(search_index(database(), "dbx", request));
  }

  /// Also checks that the index loses nothing that reading every document finds.
  Names found(const std::string& text) {
    const Results results = indexed(text);
    const Results by_reading = search_documents(documents_, 0, request);
    EXPECT_EQ(names_in(results), names_in(by_reading)) << text;
    EXPECT_EQ(results.total, by_reading.total) << text;
    return names_in(results);
  }

  Request request;

 private:
  std::vector<Document> documents_;
};

TEST_P(SearchTest, FindsAWordInEveryField) {
  have({table("revenue"),
        table("c.treasury.ledger"),
        table("by_column", "postalCode"),
        {.name = {"c", "s", "by_comment"}, .comment = "Parcels that were shipped"},
        {.name = {"c", "s", "by_tag"}, .tags = {{"tier", "gold"}}},
        {.name = {"c", "s", "by_note"}, .columns = {{"x", "Humidity", {{"pii", ""}}}}}});
  const TextMap cases = {{"revenues", "revenue"}, {"treasury", "ledger"},
                         {"postal", "by_column"}, {"shipping", "by_comment"},
                         {"gold", "by_tag"},      {"tier", "by_tag"},
                         {"humidity", "by_note"}, {"PII", "by_note"}};
  for (const auto& [text, name] : cases) EXPECT_THAT(found(text), ElementsAre(name));
  EXPECT_THAT(found("zebra"), IsEmpty());
}

TEST_P(SearchTest, MatchesPartsAndOneTypo) {
  have({table("customer"), table("invoicelines"), table("sites", "addr region_id"),
        table("заказы")});
  for (const char* text : {"cust", "custmer", "cusotmers", "kustomer", "cstomers", "customerr"})
    EXPECT_THAT(found(text), ElementsAre("customer")) << text;
  for (const char* text : {"invoice", "line", "Invoice Lines"})
    EXPECT_THAT(found(text), ElementsAre("invoicelines")) << text;
  for (const char* text : {"address", "regionid"}) EXPECT_THAT(found(text), ElementsAre("sites"));
  EXPECT_THAT(found("закзы"), ElementsAre("заказы"));
  EXPECT_THAT(found("kustmer"), IsEmpty());
}

TEST_P(SearchTest, TakesNoKnownWordForATypo) {
  have({table("price"), table("prize")});
  EXPECT_THAT(found("price"), ElementsAre("price"));
}

TEST_P(SearchTest, DropsQuestionWordsUnlessTheyAreNames) {
  have({table("what_is_the_plan"), table("orders"), table("it_assets")});
  EXPECT_THAT(found("What is in the orders?"), ElementsAre("orders"));
  EXPECT_THAT(found("what is the"), ElementsAre("what_is_the_plan"));
  EXPECT_THAT(found("things of IT"), ElementsAre("it_assets"));
}

TEST_P(SearchTest, PutsAnExactNameFirst) {
  Document rival = table("c.orders.order", "orders order_id");
  rival.comment = "orders";
  have({rival, table("orders"), table("a_b"), table("ab"), table("###"), table("c.other.ab")});
  EXPECT_THAT(found("Orders"), ElementsAre("orders", "order"));
  EXPECT_EQ(found("a_b").front(), "a_b");
  EXPECT_THAT(found("###"), ElementsAre("###"));
  EXPECT_EQ(indexed("`c`.`other`.`ab`").hits.front().document.name.schema, "other");
}

TEST_P(SearchTest, PrefersTheSchemaThatAnswersMore) {
  have({table("c.a.staff"), table("c.b.staff"), table("c.b.salary")});
  const Results results = indexed("staff by salary");
  EXPECT_EQ(results.hits.back().document.name.qualified(), "c.a.staff");
}

TEST_P(SearchTest, BringsInTablesThatJoinAStrongHit) {
  Document orders = table("orders", "buyer");
  orders.foreign_keys = {{{"buyer"}, {"c", "s", "parties"}, {"key"}},
                         {{"x"}, {"c", "s", "unseen"}}};
  Document lines = table("lines", "header");
  lines.foreign_keys = {{{"header"}, orders.name, {"no"}}};
  have({orders, lines, table("parties"), table("weather")});

  EXPECT_THAT(found("orders"), ElementsAre("orders", "lines", "parties"));
  const Results results = indexed("orders");
  EXPECT_EQ(results.hits[1].joined_to, orders.name);
  const std::vector<Join>& joins = results.hits[0].joins;
  ASSERT_EQ(joins.size(), 2);
  EXPECT_EQ(joins[0].table.table + joins[0].own_columns[0] + joins[0].its_columns[0],
            "partiesbuyerkey");
  EXPECT_EQ(joins[1].table.table + joins[1].own_columns[0] + joins[1].its_columns[0],
            "linesnoheader");
}

TEST_P(SearchTest, MarksMatchesInAnExcerpt) {
  have({{.name = {"c", "s", "t"},
         .comment = std::string(300, '-') + "é Cafés " + std::string(300, '-')}});
  const Match match = indexed("cafe").hits.at(0).matches.at(0);
  EXPECT_EQ(match.text, "…" + std::string(38, '-') + "é Cafés " + std::string(114, '-') + "…");
  EXPECT_THAT(match.ranges, ElementsAre(Range{41, 46}));
}

TEST_P(SearchTest, FindsTheFavouredAndTheBestAmongThousands) {
  std::vector<Document> many;
  many.reserve(6500);
  for (int i = 0; i < 6500; ++i) many.push_back(table(fmt("event_{}", i)));
  many.push_back({.name = {"c", "s", "tagged"}, .comment = "One event", .tags = {{"mine", "yes"}}});
  many.append_range(std::vector{table("named", "event_time"), table("events"), table("idle")});
  have(many);
  request.limit = 3;
  request.notable_names = {{"c", "s", "named"}, {"c", "s", "idle"}};
  request.notable_tag_keys = {"mine"};
  request.standing = [](const Document& document) {
    return document.name.table.starts_with("event") ? Standing::ordinary : Standing::favoured;
  };
  const Results results = indexed("event");
  EXPECT_THAT(names_in(results), ElementsAre("named", "tagged", "events"));
  EXPECT_FALSE(results.total_is_exact);
  EXPECT_THAT(results.total, ::testing::AllOf(::testing::Ge(6500), ::testing::Le(6503)));
}

TEST_P(SearchTest, FindsTheOneThatHasEveryWordAmongThousandsThatHaveOne) {
  std::vector<Document> many;
  for (int i = 0; i < 6500; ++i) {
    many.push_back(table(fmt("t{}", i), "price"));
    many.push_back(table(fmt("u{}", i), "weight"));
  }
  many.append_range(std::vector{table("both", "price weight"), table("scarce", "price tariff"),
                                table("lone", "tariff")});
  have(many);
  request.limit = 2;
  EXPECT_EQ(names_in(indexed("price weight")).at(0), "both");
  EXPECT_THAT(names_in(indexed("price tariff")), ElementsAre("scarce", "lone"));
  EXPECT_EQ(indexed("weight").hits.size(), 2);
}

TEST_P(SearchTest, SeesNothingOfAnotherSecret) {
  have({table("orders")});
  const double alone = indexed("orders payroll").hits.at(0).score;
  must(Index(database(), "other").put({table("payroll"), table("orders_too")}));
  EXPECT_THAT(found("orders payroll"), ElementsAre("orders"));
  EXPECT_EQ(indexed("orders payroll").hits.at(0).score, alone);
}

TEST_P(SearchTest, TakesAnyText) {
  have({table("orders")});
  for (const char* text : {"orders\"", "orders' OR 1=1 --", "NEAR(orders, 2)", "-orders",
                           "x:orders*", "orders & !(|) <-> \\", "^orders AND NOT", "{orders}%_"})
    EXPECT_THAT(found(text), ElementsAre("orders")) << text;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 100; ++round) {
    std::string bytes(random() % 40, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random());
    bytes += " needle";
    must(Index(database(), "dbx").put({{.name = {"c", "s", "any"}, .comment = bytes}}));
    EXPECT_THAT(names_in(indexed(bytes)), ::testing::Contains("any")) << to_hex(bytes);
  }
}

INSTANTIATE_TEST_SUITE_P(On, SearchTest, state::both_databases(), state::database_name);

}  // namespace
}  // namespace weir::search
