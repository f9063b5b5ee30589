#include "query/query.h"

#include "base/text.h"
#include "destinations/kinds.h"
#include "destinations/objectstore/table_record.h"
#include "pipeline/column_change_log.h"
#include "pipeline/definition_store.h"
#include "pipeline/load.h"
#include "pipeline/run_store.h"
#include "state/test_database.h"

namespace weir::query {
namespace {

struct Lines final : ResultSink {
  Status begin(const std::vector<ResultColumn>& /*columns*/) override { return {}; }
  Status add(const ResultRow& row) override {
    for (const auto& cell : row) text += fmt("{} ", cell.value_or("null"));
    return {};
  }

  std::string text;
};

class QueryTest : public state::DatabaseTest {
 protected:
  static void SetUpTestSuite() { destinations::register_kinds(); }

  void SetUp() override {
    DatabaseTest::SetUp();
    must(state::migrate(database(), {pipeline::definition_migrations(), pipeline::run_migrations(),
                                     pipeline::column_change_migrations(),
                                     destinations::table_record_migrations()}));
    settings_.home = settings_.temporary_folder = folder().path();
    // With a bracket in its path, a file is copied for DuckDB as one in a bucket is.
    settings_.store = "file://" + folder().path() + "/store[1]";
  }

  /// Returns the snapshot that the rows made.
  int64_t load(const std::string& pipeline, const std::string& rows) {
    pipeline::LoadRequest request;
    request.pipeline = pipeline;
    request.files = {folder().write(fmt("{}.csv", ++files_), "id,name\n" + rows)};
    return parse_integer(must(pipeline::load(context(), request)).run.written.table.snapshot_id)
        .value();
  }

  Result<std::string> answer(const Query& query) {
    Lines lines;
    report = WEIR_TRY(run_query(context(), query, lines));
    return std::string(trim(lines.text));
  }

  QueryReport report;

 private:
  pipeline::Context context() {
    return {settings_, database(), "install", {"cli", "ada"}, Cancellation::never(), observer_};
  }

  Settings settings_;
  pipeline::Observer observer_;
  int files_ = 0;
};

INSTANTIATE_TEST_SUITE_P(On, QueryTest, ::testing::Values("sqlite"), state::database_name);

TEST_P(QueryTest, WithoutSqlItShowsThePipelineUpToTheLimit) {
  load("orders", "1,a\n2,b\n");
  EXPECT_EQ(must(answer({.pipeline = "orders", .row_limit = 2})), "1 a 2 b");
  EXPECT_FALSE(report.truncated);
  EXPECT_EQ(must(answer({.pipeline = "orders", .row_limit = 1})), "1 a");
  EXPECT_TRUE(report.truncated);
}

TEST_P(QueryTest, OnlyTheNamedPipelineTravelsInTimeAndIsReported) {
  const int64_t first = load("orders", "1,a\n");
  for (const char* pipeline : {"orders", "refunds"}) load(pipeline, "2,b\n3,c\n");
  const std::string counts = "select (select count(*) from orders), count(*) from refunds";
  EXPECT_EQ(must(answer({.text = counts, .pipeline = "orders", .snapshot = first})), "1 2");
  EXPECT_EQ(report.snapshot, first);
  EXPECT_TRUE(report.location.ends_with("/orders"));
}

TEST_P(QueryTest, APipelineThatIsNotAdmittedIsRefusedWhetherOrNotItExists) {
  for (const char* pipeline : {"orders", "payroll"}) load(pipeline, "1,a\n");
  const auto only_orders = [](const std::string& name) {
    return name == "orders" ? Status() : fail(ErrorKind::denied, "not yours");
  };
  EXPECT_EQ(must(answer({.text = "select id from orders", .admit = only_orders})), "1");
  for (const char* text : {"from orders where id in (select id from payroll)", "from unknown"})
    EXPECT_TRUE(fails_with(answer({.text = text, .admit = only_orders}), ErrorKind::denied));
}

TEST_P(QueryTest, ACopyOfSomeColumnsAndRowGroupsGivesTheSameAnswers) {
  load("orders", "1,a\n2,\n");
  load("orders", "7,b\n");
  EXPECT_EQ(must(answer({.text = "select count(*) from orders"})), "3");
  EXPECT_EQ(must(answer({.text = "select count(name), max(name) from orders"})), "2 b");
  EXPECT_EQ(must(answer({.text = "select sum(id) from orders where id > 1"})), "9");
  EXPECT_EQ(must(answer({.text = "select count(*) from orders where id = 5"})), "0");
}

}  // namespace
}  // namespace weir::query
