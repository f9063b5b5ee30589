#include "pipeline/definition_store.h"
#include "pipeline/run_store.h"
#include "pipeline/trash_store.h"
#include "state/test_database.h"

namespace weir::pipeline {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::IsEmpty;

auto has_id(const std::string& id) { return Field(&Run::id, id); }

Run landed_run(const std::string& id, int64_t started_ms) {
  return {.id = id,
          .pipeline = "orders",
          .status = RunStatus::success,
          .mode = "append",
          .fingerprint = "bytes of " + id,
          .idempotency_key = "key of " + id,
          .started_ms = started_ms,
          .written = {3, {.snapshot_id = "snapshot of " + id}}};
}

class StoresTest : public state::DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (IsSkipped()) return;
    must(state::migrate(database(),
                        {definition_migrations(), run_migrations(), trash_migrations()}));
  }

  DefinitionStore definitions() { return DefinitionStore(database()); }
  RunStore runs() { return RunStore(database()); }

  int64_t save(const std::string& name, const std::string& label = "") {
    Definition definition = default_definition(name);
    definition.catalog = label;
    return must(definitions().revise(name, "ada", "note " + label, [&](const auto&) {
      return Result<std::optional<Definition>>(definition);
    }));
  }
};

INSTANTIATE_TEST_SUITE_P(On, StoresTest, state::both_databases(), state::database_name);

TEST_P(StoresTest, EverySaveIsAVersionThatStays) {
  EXPECT_EQ(save("orders", "first"), 1);
  EXPECT_EQ(save("orders", "second"), 2);
  EXPECT_EQ(must(definitions().get("orders")).catalog, "second");
  EXPECT_EQ(must(definitions().get_version("orders", 1)).catalog, "first");
  EXPECT_THAT(must(definitions().versions("orders")),
              ElementsAre(Field(&state::VersionInfo::note, "note second"),
                          Field(&state::VersionInfo::note, "note first")));
  EXPECT_TRUE(fails_with(definitions().get_version("orders", 3), ErrorKind::not_found));
}

TEST_P(StoresTest, ARevisionThatDeclinesOrFailsSavesNothing) {
  using Next = Result<std::optional<Definition>>;
  save("orders");
  const auto decline = [](const auto&) -> Next { return std::nullopt; };
  const auto refuse = [](const auto&) -> Next { return fail(ErrorKind::invalid, "no"); };
  EXPECT_EQ(must(definitions().revise("orders", "", "", decline)), 1);
  EXPECT_TRUE(fails_with(definitions().revise("orders", "", "", refuse), ErrorKind::invalid));
  EXPECT_EQ(must(definitions().versions("orders")).size(), 1);
}

TEST_P(StoresTest, NamesMatchInAnyCaseAndANearMissIsSuggested) {
  save("Éclairs");
  save("orders");
  EXPECT_EQ(must(definitions().get("éCLAIRS")).name, "Éclairs");
  EXPECT_FALSE(fails_with(definitions().get("ordres"), ErrorKind::not_found, "\"orders\""));
  const SuggestedPipelines all([](const Definition&) { return true; });
  EXPECT_TRUE(fails_with(definitions().get("ordres"), ErrorKind::not_found, "\"orders\""));
  must(definitions().remove("Éclairs"));
  EXPECT_THAT(must(definitions().all()), ElementsAre(Field(&Definition::name, "orders")));
}

TEST_P(StoresTest, ARunKeepsItsErrorAndEachEventOnce) {
  pipeline::Run run = landed_run("a", 1'800'000'000'000);
  run.add(Level::info, "first");
  must(runs().save(run));
  run.add(Level::warning, "second");
  run.status = RunStatus::error;
  run.error = Error{ErrorKind::bad_data, "bad value", "Correct it."};
  must(runs().save(run));

  const pipeline::Run saved = must(runs().get("a"));
  EXPECT_EQ(saved.started_ms, run.started_ms);
  EXPECT_EQ(saved.status, RunStatus::error);
  EXPECT_EQ(saved.error.value_or(Error{}).describe(), run.error->describe());
  EXPECT_THAT(saved.events,
              ElementsAre(Field(&Event::text, "first"), Field(&Event::text, "second")));
}

TEST_P(StoresTest, RunsAreListedNewestFirstAndFoundByAUniqueStart) {
  must(runs().save(landed_run("abcd1111", 1)));
  must(runs().save(landed_run("abcd2222", 2)));
  EXPECT_THAT(must(runs().recent(std::nullopt, 9)),
              ElementsAre(has_id("abcd2222"), has_id("abcd1111")));
  EXPECT_THAT(must(runs().recent("orders", 1)), ElementsAre(has_id("abcd2222")));
  EXPECT_THAT(must(runs().recent("other", 9)), IsEmpty());
  EXPECT_EQ(must(runs().get("abcd1")).id, "abcd1111");
  EXPECT_FALSE(runs().get("abcd").has_value());
  EXPECT_TRUE(fails_with(runs().get("abcd1%"), ErrorKind::not_found));
}

TEST_P(StoresTest, OnlyRowsStillInTheTableVouchForAKey) {
  pipeline::Run failed = landed_run("c", 3);
  failed.status = RunStatus::error;
  for (const auto& run : {landed_run("a", 1), landed_run("b", 2), failed}) must(runs().save(run));
  EXPECT_THAT(must(runs().with_key("orders", "key of c")), IsEmpty());
  EXPECT_THAT(must(runs().with_key("other", "key of a")), IsEmpty());

  EXPECT_THAT(must(runs().with_key("orders", "key of a")), ElementsAre(has_id("a")));

  must(runs().release("orders", "snapshot of a"));
  EXPECT_THAT(must(runs().with_key("orders", "key of a")), IsEmpty());
  EXPECT_THAT(must(runs().with_fingerprint("orders", "bytes of b")), ElementsAre(has_id("b")));
  EXPECT_TRUE(must(runs().last_landed("orders")).has_value());
  must(runs().release("orders"));
  EXPECT_FALSE(must(runs().last_landed("orders")).has_value());
}

TEST_P(StoresTest, ARunHasOneIntentWhichLeavesItsPipelineUnsettled) {
  must(runs().save(landed_run("a", 1)));
  must(runs().save_intent({"a", "orders", "{}", "first attempt"}));
  must(runs().save_intent({"a", "orders", "{}", "second attempt"}));
  EXPECT_THAT(must(runs().intents("orders")),
              ElementsAre(Field(&Intent::detail, "second attempt")));
  EXPECT_THAT(must(runs().unsettled_pipelines()), ElementsAre("orders"));
  must(runs().remove_intent("a"));
  EXPECT_THAT(must(runs().unsettled_pipelines()), IsEmpty());
}

}  // namespace
}  // namespace weir::pipeline
