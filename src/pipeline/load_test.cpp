#include "pipeline/load.h"

#include "pipeline/column_change_log.h"
#include "pipeline/definition_store.h"
#include "pipeline/run_store.h"
#include "pipeline/test_destination.h"
#include "pipeline/trash_store.h"
#include "state/test_database.h"

namespace weir::pipeline {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

Status no_answer() { return fail(ErrorKind::outcome_unknown, "no answer"); }

class DriverTest : public state::DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (IsSkipped()) return;
    must(state::migrate(database(), {definition_migrations(), run_migrations(), trash_migrations(),
                                     column_change_migrations()}));
    settings_.home = settings_.temporary_folder = folder().path();
    settings_.store = "file://" + folder().path();
    table = {};
  }

  /// Each file has two rows, which differ with its name.
  Result<LoadReport> try_load(const std::vector<std::string>& names, LoadRequest request = {}) {
    request.pipeline = "orders";
    for (const std::string& name : names)
      request.files.push_back(folder().write(name + ".csv", fmt("id,name\n1,{}\n2,x\n", name)));
    Observer observer;
    return load({settings_, database(), "install", {"cli", "ada"}, Cancellation::never(), observer},
                request);
  }

  LoadReport loaded(const std::vector<std::string>& names, LoadRequest request = {}) {
    return must(try_load(names, std::move(request)));
  }

  RunStore runs() { return RunStore(database()); }
  bool has_pipeline() { return must(DefinitionStore(database()).exists("orders")); }

  /// Leaves a run whose commit is still in flight, and returns its id.
  std::string leave_open(const std::string& name, Settlement::Verdict verdict,
                         LoadRequest request = {}) {
    table.before_commit = [](Journal&) { return no_answer(); };
    table.if_absent = verdict;
    const LoadReport report = loaded({name}, std::move(request));
    table.before_commit = nullptr;
    EXPECT_EQ(report.run.error.value_or(Error{}).kind, ErrorKind::outcome_unknown);
    return report.run.id;
  }

  /// Has that commit land while the next write is under way.
  void land_during_next_write(const std::string& run_id) {
    table.before_commit = [this, run_id](Journal&) {
      table.columns = {{"id", {TypeKind::bigint}}, {"name"}};
      if (table.commits.empty()) table.commits.push_back({run_id, 2});
      return Status();
    };
  }

  MemoryTable& table = memory_table();

 private:
  Settings settings_;
};

INSTANTIATE_TEST_SUITE_P(On, DriverTest, state::both_databases(), state::database_name);

TEST_P(DriverTest, AFirstLoadCreatesThePipelineAndASecondSkipsItsFile) {
  const LoadReport first = loaded({"a"});
  EXPECT_TRUE(first.created_pipeline);
  EXPECT_EQ(first.run.definition_version, 1);
  EXPECT_THAT(column_names(first.columns), ElementsAre("id", "name"));
  const LoadReport second = loaded({"a", "b"});
  EXPECT_EQ(second.run.skipped_files, 1);
  EXPECT_EQ(table.rows(), 4);
  EXPECT_THAT(must(runs().intents("orders")), IsEmpty());
}

TEST_P(DriverTest, ADryRunStopsAfterThePlan) {
  const LoadReport report = loaded({"a"}, {.dry_run = true});
  EXPECT_THAT(report.steps, ElementsAre("create the pipeline orders", "write to memory"));
  EXPECT_EQ(report.run.written.rows, 2);
  EXPECT_EQ(report.run.counts.read, 2);
  EXPECT_EQ(table.writes, 0);
  EXPECT_FALSE(has_pipeline());
  EXPECT_THAT(must(runs().recent("orders", 9)), IsEmpty());
}

TEST_P(DriverTest, AKeyMakesARepeatANoOpAndRefusesOtherContent) {
  const std::string id = loaded({"a"}, {.idempotency_key = "k"}).run.id;
  const LoadReport repeat = loaded({"a"}, {.idempotency_key = "k"});
  EXPECT_TRUE(repeat.repeated);
  EXPECT_EQ(repeat.run.id, id);
  EXPECT_THAT(loaded({"a"}, {.idempotency_key = "k", .dry_run = true}).steps,
              ElementsAre(HasSubstr(id)));
  EXPECT_TRUE(fails_with(try_load({"b"}, {.idempotency_key = "k"}), ErrorKind::conflict, id));
  EXPECT_EQ(table.rows(), 2);
}

TEST_P(DriverTest, AFailedFirstLoadLeavesNoPipelineAndForgetsItsFile) {
  table.before_commit = [](Journal&) -> Status { return fail(ErrorKind::denied, "no"); };
  EXPECT_EQ(loaded({"a"}).run.status, RunStatus::error);
  EXPECT_EQ(table.writes, 1);
  EXPECT_FALSE(has_pipeline());
  table.before_commit = nullptr;
  EXPECT_EQ(loaded({"a"}).run.written.rows, 2);
}

TEST_P(DriverTest, AConflictIsTriedAgainWithoutTheFirstAttemptsNotes) {
  table.before_commit = [this](Journal& journal) -> Status {
    journal.note(fmt("attempt {}", table.writes));
    return table.writes < 3 ? fail(ErrorKind::conflict, "lost a race") : Status();
  };
  const std::vector<std::string> notes = loaded({"a"}).run.texts(Level::info);
  EXPECT_THAT(notes, Contains("attempt 3"));
  EXPECT_THAT(notes, ::testing::Not(Contains("attempt 1")));
  EXPECT_EQ(table.rows(), 2);
}

TEST_P(DriverTest, EndlessConflictsEndTheRun) {
  table.before_commit = [](Journal&) -> Status { return fail(ErrorKind::conflict, "lost a race"); };
  EXPECT_EQ(loaded({"a"}).run.status, RunStatus::error);
  EXPECT_EQ(table.writes, 8);
}

TEST_P(DriverTest, ACommitWhoseAnswerWasLostCountsAsLanded) {
  table.after_commit = no_answer;
  EXPECT_TRUE(loaded({"a"}).run.succeeded());
  EXPECT_THAT(table.commits, SizeIs(1));
}

TEST_P(DriverTest, TheCursorCountsOnceALaterRunFindsTheCommit) {
  table.after_commit = no_answer;
  table.is_down = true;
  const std::string id = loaded({"a"}).run.id;
  EXPECT_TRUE(fails_with(try_load({"b"}), ErrorKind::unavailable, id));
  table.after_commit = nullptr;
  table.is_down = false;
  EXPECT_EQ(loaded({"a", "b"}).run.skipped_files, 1);
  EXPECT_TRUE(must(runs().get(id)).succeeded());
  EXPECT_EQ(table.rows(), 4);
}

TEST_P(DriverTest, NoRunFollowsOneThatBlocks) {
  const std::string id = leave_open("a", Settlement::Verdict::blocking);
  EXPECT_TRUE(fails_with(try_load({"b"}), ErrorKind::outcome_unknown, id));
  EXPECT_EQ(table.writes, 1);
}

TEST_P(DriverTest, ARunGivesWayToAnEarlierOneThatLandsTheSameInput) {
  const std::string id = leave_open("a", Settlement::Verdict::pending, {.idempotency_key = "k"});
  land_during_next_write(id);
  const LoadReport report = loaded({"a"}, {.idempotency_key = "k"});
  EXPECT_TRUE(report.repeated);
  EXPECT_EQ(report.run.id, id);
  EXPECT_EQ(table.rows(), 2);
}

TEST_P(DriverTest, ARunPlansAgainWhenAnEarlierOneLandsSomeOfItsFiles) {
  const std::string id = leave_open("a", Settlement::Verdict::pending);
  land_during_next_write(id);
  table.before_commit = [&, land = table.before_commit](Journal& journal) {
    table.if_absent = Settlement::Verdict::not_landed;
    return land(journal);
  };
  EXPECT_EQ(loaded({"a", "b"}).run.skipped_files, 1);
  EXPECT_EQ(table.rows(), 4);
}

}  // namespace
}  // namespace weir::pipeline
