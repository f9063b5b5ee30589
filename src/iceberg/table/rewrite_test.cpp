#include "iceberg/table/rewrite.h"

#include <algorithm>
#include <filesystem>

#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/history.h"
#include "iceberg/table/merge.h"
#include "iceberg/table/pruning.h"
#include "iceberg/table/relocation.h"
#include "iceberg/table/table_files.h"
#include "iceberg/table/task_reader.h"
#include "iceberg/table/test_table.h"
#include "storage/location.h"
#include "storage/stores.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

using ::testing::UnorderedElementsAreArray;

class RewriteTest : public ::testing::Test {
 protected:
  RewriteTest() {
    table.append({{1L, "a"}, {2L, "b"}});
    base = table.append({{10L, "c"}, {20L, "d"}});
  }

  WriteTarget target() {
    return {table.store(),
            table.scratch(),
            Cancellation::never(),
            base.metadata.schema(),
            must(base.metadata.bound_spec(0)),
            base.metadata.data_folder(),
            random_uuid()};
  }

  Merge merge(std::vector<Rows> parts) {
    MemoryRows source(id_and_name(), std::move(parts));
    WriteTarget into = target();
    return must(merge_rows(into, base.metadata, {source, {"id"}}));
  }

  DataFile file(size_t index) {
    const TableMetadata& metadata = base.metadata;
    return must(plan_scan(table.store(), metadata, metadata.current_snapshot())).at(index).file;
  }

  Rows rows_after(const Rewrite& rewrite) {
    must(table.commit(base, {{random_positive()},
                             random_uuid(),
                             "overwrite",
                             base.metadata.schema(),
                             rewrite.added,
                             rewrite.removes}));
    return table.rows();
  }

  TestTable table;
  Table base;
};

TEST_F(RewriteTest, AMergeStandsWhenARivalAddsOtherKeys) {
  const Merge merged = merge({{{2L, "new"}}});
  EXPECT_TRUE(merged.rewrite.check(table.append({{0L, "x"}, {3L, "y"}}).metadata));
  EXPECT_THAT(rows_after(merged.rewrite),
              UnorderedElementsAreArray(
                  Rows{{0L, "x"}, {1L, "a"}, {2L, "new"}, {3L, "y"}, {10L, "c"}, {20L, "d"}}));
}

TEST_F(RewriteTest, AMergeConflictsWithARivalThatAddsOneOfItsKeys) {
  const Merge merged = merge({{{5L, "new"}}});
  EXPECT_TRUE(fails_with(merged.rewrite.check(table.append({{5L, "x"}}).metadata),
                         ErrorKind::conflict, "keys"));
}

TEST_F(RewriteTest, AMergeConflictsWithARivalThatRemovesAFileItRead) {
  const Merge merged = merge({{{2L, "new"}}});
  EXPECT_TRUE(
      fails_with(merged.rewrite.check(table.overwrite({{7L, "x"}}).metadata), ErrorKind::conflict));
}

TEST_F(RewriteTest, AMergeConflictsWithARivalThatDeletesFromAFileItRead) {
  const Merge merged = merge({{{2L, "new"}}});
  const Table rival = table.commit_files({table.position_deletes(file(0), {0})});
  EXPECT_TRUE(fails_with(merged.rewrite.check(rival.metadata), ErrorKind::conflict));
}

TEST_F(RewriteTest, AMergeKeepsADeleteThatOtherFilesStillNeed) {
  base = table.commit_files({table.equality_deletes(file(0), "id", {1L, 10L})});
  EXPECT_THAT(rows_after(merge({{{2L, "new"}}}).rewrite),
              UnorderedElementsAreArray(Rows{{2L, "new"}, {20L, "d"}}));
}

TEST_F(RewriteTest, TheLastPartWinsAKey) {
  const Merge merged = merge({{{1L, "x"}, {3L, "y"}}, {{1L, "z"}}});
  EXPECT_EQ(merged.duplicates, 1);
  EXPECT_THAT(
      rows_after(merged.rewrite),
      UnorderedElementsAreArray(Rows{{1L, "z"}, {2L, "b"}, {3L, "y"}, {10L, "c"}, {20L, "d"}}));
}

TEST_F(RewriteTest, AMergeMatchesNullWithNull) {
  base = table.append({{5L, "e"}, {Literal(), "f"}});
  const Merge merged = merge({{{Literal(), "x"}, {Literal(), "y"}}});
  EXPECT_EQ(merged.rewrite.files_rewritten, 1);
  EXPECT_THAT(rows_after(merged.rewrite),
              UnorderedElementsAreArray(
                  Rows{{1L, "a"}, {2L, "b"}, {10L, "c"}, {20L, "d"}, {5L, "e"}, {Literal(), "y"}}));
}

TEST_F(RewriteTest, ACopyInAnotherTypeLeavesOutRowsDeletedByTheOldOne) {
  base = table.commit_files(
      {table.equality_deletes(file(0), "id", {1L}), table.position_deletes(file(1), {0})});
  WriteTarget into = target();
  into.schema = must(evolve_schema(base.metadata, {{"id", {TypeKind::string}}})).value();
  const TableMetadata retyped =
      must(apply_change(base.metadata, "", change_schema(base.metadata, into.schema)));
  const auto tasks = must(plan_scan(table.store(), retyped, retyped.current_snapshot()));
  const auto read = [&](const ScanTask& task, const BatchSink& sink) {
    return read_task(table.store(), retyped, task, into.schema, sink);
  };
  const Rewrite all = replacing_all(table.store(), base.metadata, tasks);
  must(table.commit(base, {{random_positive()},
                           into.write_id,
                           "replace",
                           into.schema,
                           must(copy_files(into, tasks, read, nullptr)),
                           all.removes}));
  EXPECT_EQ(table.rows(), (Rows{{"2", "b"}, {"20", "d"}}));
  EXPECT_EQ(table.load().metadata.current_snapshot()->figure("total-delete-files"), 0);
}

TEST_F(RewriteTest, DeletedRowsStayDeletedInATableThatHasMoved) {
  table.commit_files(
      {table.position_deletes(file(0), {0}), table.equality_deletes(file(0), "id", {10L})});
  table.append({{10L, "again"}});
  const Rows live = {{2L, "b"}, {20L, "d"}, {10L, "again"}};
  const std::string elsewhere = table.location() + "-moved";
  std::filesystem::rename(*storage::local_path(table.location()), *storage::local_path(elsewhere));

  PathCatalog catalog(storage::make_local_store(), elsewhere,
                      [](const TableMetadata&) { return true; });
  const Table moved = must(catalog.load()).value();
  EXPECT_EQ(must(read_rows(table.store(), moved.metadata)), live);
  EXPECT_TRUE(std::holds_alternative<Rejected>(catalog.commit(moved, {})));
  const Relocation relocation =
      must(relocate(table.store(), moved.metadata, "w", table.scratch(), Cancellation::never()));
  ASSERT_TRUE(std::holds_alternative<Committed>(
      catalog.commit({relocation.table, moved.metadata_location}, {})));
  must(remove_all(table.store(), relocation.superseded));
  const TableMetadata mended = must(catalog.load()).value().metadata;
  EXPECT_EQ(mended.moved_from, "");
  EXPECT_EQ(must(read_rows(table.store(), mended)), live);
}

TEST_F(RewriteTest, AFullFileRollsOverToTheNext) {
  WriteTarget into = target();
  into.file_size = 1;
  const auto shape = must(to_arrow_schema(into.schema));
  PartitionWriter writer(into, {});
  ASSERT_TRUE(writer.write(batch_of(shape, {{30L, "e"}})));
  ASSERT_TRUE(writer.write(batch_of(shape, {{40L, "f"}})));
  const Rewrite rolled{.added = must(writer.finish()),
                       .removes = [](const DataFile&) { return true; }};
  EXPECT_EQ(rolled.added.size(), 2U);
  EXPECT_EQ(rows_after(rolled), (Rows{{30L, "e"}, {40L, "f"}}));
}

TEST_F(RewriteTest, CompactionAppliesDeletesAndDropsTheirFiles) {
  base = table.commit_files({table.position_deletes(file(1), {0})});
  WriteTarget into = target();
  EXPECT_EQ(rows_after(must(compact_files(into, base.metadata))),
            (Rows{{1L, "a"}, {2L, "b"}, {20L, "d"}}));
  EXPECT_EQ(table.load().metadata.current_snapshot()->figure("total-delete-files"), 0);
}

TEST_F(RewriteTest, PruningKeepsTheFilesWhoseBoundsAdmitACondition) {
  using enum Condition::Test;
  struct Case {
    Condition::Test test;
    std::string value;
    size_t files;
  };
  for (const auto& [test, value, files] : std::vector<Case>{{one_of, "2", 1},
                                                            {one_of, "5", 0},
                                                            {below, "10", 1},
                                                            {at_most, "10", 2},
                                                            {above, "20", 0},
                                                            {at_least, "20", 1},
                                                            {below, "104e-1", 2}}) {
    const TableMetadata& metadata = base.metadata;
    auto tasks = must(plan_scan(table.store(), metadata, metadata.current_snapshot()));
    prune(tasks, metadata, metadata.schema(), {{"id", test, {{value, TypeKind::decimal}}}});
    EXPECT_EQ(tasks.size(), files) << static_cast<int>(test) << " " << value;
  }
}

/// Snapshot N is made at time N, on top of the Nth of `parents`; 0 stands for none.
TableMetadata history(const std::vector<int64_t>& parents, int64_t head) {
  TableMetadata table;
  for (const int64_t parent : parents) {
    const int64_t id = ++table.last_sequence_number;
    table.snapshots.push_back({.id = {id}, .sequence_number = id, .timestamp_ms = id});
    if (parent != 0) table.snapshots.back().parent = SnapshotId{parent};
  }
  table.refs[main_branch] = {.snapshot = {head}};
  return table;
}

TEST(History, ExpiryNeverHidesWhatARollbackTookOut) {
  struct Case {
    std::vector<int64_t> parents;
    int64_t head;
    int64_t cutoff;
    std::vector<int64_t> expired;
  };
  for (const Case& each : std::vector<Case>{{{0, 1, 2}, 3, 9, {1, 2}},
                                            {{0, 1, 2}, 3, 1, {1}},
                                            {{0, 1, 2}, 1, 9, {2, 3}},
                                            {{0, 1, 2, 2}, 4, 2, {1}},
                                            {{0, 1, 2, 1}, 4, 2, {}},
                                            {{0, 1, 2, 1}, 4, 3, {1, 2, 3}}}) {
    const TableMetadata before = history(each.parents, each.head);
    TableMetadata after = before;
    std::vector<int64_t> expired;
    for (const Snapshot& snapshot : expirable(before, each.cutoff, 9)) {
      expired.push_back(snapshot.id.value);
      std::erase_if(after.snapshots, [&](const Snapshot& old) { return old.id == snapshot.id; });
    }
    EXPECT_EQ(expired, each.expired);
    for (const Snapshot& kept : after.snapshots) {
      EXPECT_EQ(was_rolled_back(after, kept),
                was_rolled_back(before, *before.find_snapshot(kept.id)));
    }
  }
}

}  // namespace
}  // namespace weir::iceberg
