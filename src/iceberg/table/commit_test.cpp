#include "iceberg/table/commit.h"

#include "base/parallel.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/table_files.h"
#include "iceberg/table/test_table.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

/// Gives every commit the same answer, whether or not it was applied.
struct MisleadingCatalog final : Catalog {
  MisleadingCatalog(Catalog& real, bool applies, CommitOutcome answer)
      : real(real), applies(applies), answer(std::move(answer)) {}

  Result<std::optional<Table>> load() override { return real.load(); }
  CommitOutcome commit(const Table& base, const TableChange& change) override {
    changes.push_back(change);
    if (applies) real.commit(base, change);
    return answer;
  }

  Catalog& real;
  bool applies;
  CommitOutcome answer;
  std::vector<TableChange> changes;
};

class CommitTest : public ::testing::Test {
 protected:
  /// One row with an id and a value in a new column.
  SnapshotPlan plan_with_column(const std::string& name) {
    MemoryRows source({id_and_name()[0], {name}}, {{{2L, "new"}}});
    return must(table.plan(table.load(), source));
  }

  TestTable table;
  Table base = table.load();
  Rows one = {{1L, "a"}};
  Rows two = {{2L, "b"}};
  Rows both = {one[0], two[0]};
};

TEST_F(CommitTest, AConflictRebasesAndReusesTheNewManifest) {
  SnapshotBuilder builder(table.store(), base.metadata, table.plan(base, two));
  const TableChange stale = must(builder.build(base.metadata));
  const Table rival = table.append(one);
  EXPECT_TRUE(std::holds_alternative<Rejected>(table.catalog().commit(rival, stale)));
  const Table done =
      std::get<Committed>(table.catalog().commit(rival, must(builder.build(rival.metadata)))).table;
  const Snapshot& snapshot = *done.metadata.current_snapshot();
  EXPECT_EQ(table.rows(), both);
  EXPECT_EQ(snapshot.parent, rival.metadata.head());
  EXPECT_EQ(snapshot.figure("total-records"), 2);
  EXPECT_EQ(table.manifests().at(1).sequence_number, 2);
  EXPECT_THAT(table.manifests().at(1).path, ::testing::EndsWith("-m0.avro"));
  EXPECT_THAT(
      builder.superseded(),
      ::testing::ElementsAre(std::get<AddSnapshot>(stale.updates[0]).snapshot.manifest_list));
}

TEST_F(CommitTest, RacingWritersAllLand) {
  Rows rows;
  for (int64_t id = 0; id < 12; ++id) rows.push_back({id, "x"});
  const auto append = [&](size_t i) -> Status {
    WEIR_TRY(table.commit(base, table.plan(base, {rows[i]})));
    return {};
  };
  must(parallel_for(rows.size(), append, 4));
  EXPECT_THAT(table.rows(), ::testing::UnorderedElementsAreArray(rows));
  EXPECT_EQ(table.load().metadata.ancestry().size(), rows.size());
}

TEST_F(CommitTest, ACommitThatLandedIsFoundWhateverTheAnswer) {
  MisleadingCatalog unavailable(table.catalog(), true, Unknown{{ErrorKind::unavailable, "503"}});
  base = must(table.commit(base, table.plan(base, one), &unavailable));
  MisleadingCatalog resent(table.catalog(), true, Rejected{{ErrorKind::conflict, "409"}});
  must(table.commit(base, table.plan(base, two), &resent));
  EXPECT_EQ(unavailable.changes.size(), 1);
  EXPECT_EQ(resent.changes.size(), 1);
  EXPECT_EQ(table.rows(), both);
}

TEST_F(CommitTest, AnUnknownCommitIsNotResentAndCanStillLand) {
  MisleadingCatalog slow(table.catalog(), false, Unknown{{ErrorKind::unavailable, "504"}});
  const SnapshotPlan plan = table.plan(base, one);
  EXPECT_TRUE(fails_with(table.commit(base, plan, &slow), ErrorKind::outcome_unknown, "504"));
  ASSERT_EQ(slow.changes.size(), 1);
  EXPECT_EQ(fate_of(table.load().metadata, plan.id, {}), Fate::pending);
  table.catalog().commit(base, slow.changes[0]);
  EXPECT_EQ(fate_of(table.load().metadata, plan.id, {}), Fate::landed);
  EXPECT_EQ(table.rows(), one);
}

TEST_F(CommitTest, OtherRefusalsAreFinal) {
  MisleadingCatalog refusing(table.catalog(), false, Rejected{{ErrorKind::denied, "403"}});
  EXPECT_TRUE(fails_with(table.commit(base, table.plan(base, one), &refusing), ErrorKind::denied));
  EXPECT_EQ(refusing.changes.size(), 1);
  base.metadata.format_version = 1;
  EXPECT_TRUE(fails_with(table.commit(base, {}), ErrorKind::unsupported, "version 1"));
}

TEST(Fate, IsToldOnlyFromWhatTheMainBranchProves) {
  const auto fate = [](std::vector<Snapshot> snapshots) {
    TableMetadata table{.snapshots = std::move(snapshots)};
    table.refs[main_branch] = {table.snapshots.back().id};
    return fate_of(table, {2}, SnapshotId{1});
  };
  const auto child = [](int64_t id, int64_t parent) { return Snapshot{{id}, SnapshotId{parent}}; };
  EXPECT_EQ(fate({child(1, 0)}), Fate::pending);
  EXPECT_EQ(fate({child(3, 2)}), Fate::landed);
  EXPECT_EQ(fate({child(3, 1), child(4, 3)}), Fate::lost);
  EXPECT_EQ(fate({child(4, 3)}), Fate::untraceable);
  EXPECT_EQ(fate({child(9, 1), child(4, 3)}), Fate::untraceable);
}

TEST_F(CommitTest, AnOverwriteReplacesTheRowsInOneSnapshot) {
  const Table before = table.append(both);
  const TableMetadata after = table.overwrite(two).metadata;
  EXPECT_EQ(table.rows(), two);
  EXPECT_EQ(after.snapshots.size(), 2);
  EXPECT_EQ(after.current_snapshot()->summary.at("operation"), "overwrite");
  EXPECT_EQ(after.current_snapshot()->figure("deleted-records"), 2);
  EXPECT_EQ(after.current_snapshot()->figure("total-records"), 1);
  EXPECT_EQ(must(read_rows(table.store(), before.metadata)), both);
  EXPECT_EQ(must(files_of(table.store(), after, {after.snapshots[1]}, Purpose::keep)).data.size(),
            1);
  EXPECT_EQ(must(files_of(table.store(), after, {after.snapshots[1]}, Purpose::remove)).data.size(),
            2);
  table.overwrite({});
  table.append({});
  EXPECT_EQ(table.rows(), Rows());
}

TEST(ManifestMerge, KeepsDeletedRowsDeleted) {
  TestTable table(id_and_name(), {}, {{"commit.manifest.min-count-to-merge", "3"}});
  const SnapshotPlan first = table.plan(table.load(), {{1L, "a"}, {2L, "b"}, {3L, "c"}});
  must(table.commit(table.load(), first));
  table.commit_files({table.position_deletes(first.added[0], {0}),
                      table.equality_deletes(first.added[0], "id", {2L})});
  for (const int64_t id : {2, 4, 5}) table.append({{id, "later"}});
  const std::vector<ManifestFile> manifests = table.manifests();
  ASSERT_EQ(manifests.size(), 3);
  EXPECT_THAT(manifests[1].files, ::testing::ElementsAre(3, 0, 0));
  EXPECT_EQ(manifests[1].min_sequence_number, 1);
  EXPECT_EQ(table.rows(), (Rows{{3L, "c"}, {2L, "later"}, {4L, "later"}, {5L, "later"}}));
}

TEST_F(CommitTest, ANewColumnNeverTakesADroppedOnesId) {
  table.append(one);
  table.rewrite_metadata([](TableMetadata& metadata) { metadata.schemas[0].fields.pop_back(); });
  base = table.load();
  const SnapshotPlan plan = plan_with_column("name");
  const TableChange change =
      must(SnapshotBuilder(table.store(), base.metadata, plan).build(base.metadata));
  EXPECT_EQ(std::get<AssertCurrentSchema>(change.requirements.at(2)).id, 0);
  EXPECT_EQ(std::get<AssertLastColumnId>(change.requirements.at(3)).id, 2);
  EXPECT_EQ(must(table.commit(base, plan)).metadata.last_column_id, 3);
  EXPECT_EQ(table.rows(), (Rows{{1L, Literal()}, {2L, "new"}}));
}

TEST_F(CommitTest, RivalsMayAddTheSameColumnButNotDifferentOnes) {
  const SnapshotPlan same = plan_with_column("x");
  const SnapshotPlan different = plan_with_column("y");
  must(table.commit(base, plan_with_column("x")));
  must(table.commit(base, same));
  EXPECT_TRUE(fails_with(table.commit(base, different), ErrorKind::conflict, "columns"));
  EXPECT_EQ(table.rows(), Rows(2, Row{2L, Literal(), "new"}));
}

TEST(Evolution, WidensOnlyAsTheFormatAllows) {
  TestTable table({{"a", {TypeKind::integer}}}, {"a"});
  table.append({Row{-1L}});
  MemoryRows wider({{"a", {TypeKind::bigint}}}, {Rows{Row{INT64_MAX}}});
  const TableMetadata widened =
      must(table.commit(table.load(), must(table.plan(table.load(), wider)))).metadata;
  EXPECT_EQ(table.rows(), (Rows{Row{-1L}, Row{INT64_MAX}}));
  EXPECT_FALSE(must(evolve_schema(widened, {{"a", {TypeKind::integer}}})));
  EXPECT_TRUE(fails_with(evolve_schema(widened, {{"a", {TypeKind::double_precision}}}),
                         ErrorKind::unsupported, "partitioned by it"));
  EXPECT_TRUE(can_promote({TypeId::decimal, 9, 2}, {TypeId::decimal, 20, 2}));
  EXPECT_FALSE(can_promote({TypeId::decimal, 9, 2}, {TypeId::decimal, 20, 3}));
}

}  // namespace
}  // namespace weir::iceberg
