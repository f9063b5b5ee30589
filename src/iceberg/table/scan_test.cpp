#include "iceberg/table/scan.h"

#include <arrow/record_batch.h>

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "iceberg/table/task_reader.h"
#include "iceberg/table/test_table.h"
#include "storage/stores.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

class ScanTest : public ::testing::Test {
 protected:
  Result<Rows> read() { return read_rows(table.store(), table.load().metadata); }

  TestTable table;
  DataFile data = table.plan(table.load(), {{1L, "a"}, {2L, "b"}, {3L, Literal()}}).added.at(0);
};

TEST_F(ScanTest, WithinOneCommitOnlyPositionDeletesApply) {
  table.commit_files(
      {data, table.position_deletes(data, {0}), table.equality_deletes(data, "id", {2L})});
  EXPECT_EQ(table.rows(), (Rows{{2L, "b"}, {3L, Literal()}}));
}

TEST_F(ScanTest, EqualityDeletesMatchNullAndOutliveTheirColumn) {
  table.commit_files({data});
  table.commit_files({table.equality_deletes(data, "name", {"a", Literal()})});
  table.rewrite_metadata([](TableMetadata& metadata) {
    metadata.schemas.push_back({.id = 1, .fields = {metadata.schema().fields[0]}});
    metadata.current_schema_id = 1;
  });
  EXPECT_EQ(table.rows(), Rows{Row{2L}});
}

TEST(PartitionedScan, DeletesStayInTheirPartitionUnlessTheyHaveNone) {
  TestTable table(id_and_name(), {"name"});
  const auto files = table.plan(table.load(), {{1L, "a"}, {1L, "b"}, {2L, "a"}, {2L, "b"}}).added;
  table.commit_files(files);
  table.commit_files({table.equality_deletes(files[0], "id", {1L})});
  table.rewrite_metadata([](TableMetadata& metadata) { metadata.specs.push_back({.id = 1}); });
  table.commit_files({table.equality_deletes({.spec_id = 1}, "id", {2L})});
  EXPECT_EQ(table.rows(), (Rows{{1L, "b"}}));
}

TEST_F(ScanTest, RefusesAPuffinFileThatIsNoDeletionVector) {
  table.commit_files(
      {data, {.content = FileContent::position_deletes, .path = "x", .format = "PUFFIN"}});
  EXPECT_TRUE(fails_with(read(), ErrorKind::unsupported, "PUFFIN"));
}

TEST_F(ScanTest, RefusesToShowNullForAColumnsDefault) {
  table.commit_files({data});
  table.rewrite_metadata([](TableMetadata& metadata) {
    metadata.schemas[0].fields.push_back(
        {.id = 3, .name = "c", .extra = R"({"initial-default":"x"})"});
  });
  EXPECT_TRUE(fails_with(read(), ErrorKind::unsupported, "default value"));
}

TEST_F(ScanTest, ACutOffFileIsAnErrorThatNamesIt) {
  const std::string list = table.commit_files({data}).metadata.current_snapshot()->manifest_list;
  for (const std::string& path : {data.path, table.manifests().at(0).path, list}) {
    const std::string bytes = must(table.store().read(path));
    // Where an Avro file's header ends: its last 16 bytes come there first.
    must(table.store().put(
        path, bytes.substr(0, std::min(bytes.find(bytes.substr(bytes.size() - 16)) + 16,
                                       bytes.size() - 1))));
    EXPECT_TRUE(fails_with(read(), ErrorKind::invalid, path));
  }
}

/// Reads a table from `folder`, wherever it was written.
class MovedStore final : public storage::ObjectStore {
 public:
  MovedStore(std::string recorded, std::string folder)
      : recorded_(std::move(recorded)), folder_(std::move(folder)) {}

  Result<std::string> read(const std::string& location) override {
    return local_->read(moved(location));
  }
  Result<std::string> read_range(const std::string& location, int64_t offset,
                                 int64_t size) override {
    return local_->read_range(moved(location), offset, size);
  }
  Result<std::optional<storage::ObjectInfo>> inspect(const std::string& location) override {
    return local_->inspect(moved(location));
  }
  Result<std::vector<storage::ObjectInfo>> list(const std::string&) override { return refuse(); }
  Result<std::unique_ptr<storage::ObjectWriter>> create(const std::string&) override {
    return refuse();
  }
  Status put(const std::string&, std::string_view) override { return refuse(); }
  Result<bool> put_if_absent(const std::string&, std::string_view) override { return refuse(); }
  Status remove(const std::string&) override { return refuse(); }
  Status tidy(const std::string&, std::string_view) override { return refuse(); }

 private:
  static std::unexpected<Error> refuse() { return fail(ErrorKind::denied, "only for reading"); }

  std::string moved(const std::string& location) const {
    const std::string name = recorded_.substr(recorded_.starts_with("./") ? 2 : 0);
    return folder_ + location.substr(location.find(name) + name.size());
  }

  std::string recorded_;
  std::string folder_;
  std::shared_ptr<storage::ObjectStore> local_ = storage::make_local_store();
};

class PublicTables : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!public_test_data()) GTEST_SKIP() << "WEIR_TEST_DATA is not set";
    folder = absolute_path(*public_test_data()) + "/iceberg/";
    for (const JsonReader& item :
         must(JsonReader::parse(must(read_file(folder + "expected.json")))).items())
      expected.emplace(item["table"].text(), item);
  }

  void scan(const std::string& name, const std::string& version, const BatchSink& sink) const {
    const std::string recorded = expected.at(name)["recordedLocation"].text();
    MovedStore store(recorded, folder + name);
    const TableMetadata table = must(read_table(store, recorded + "/metadata/" + version)).metadata;
    for (const ScanTask& task : must(plan_scan(store, table, table.current_snapshot())))
      must(read_task(store, table, task, table.schema(), sink));
  }

  Row sorted_column(const std::string& name, int version, size_t column) const {
    Row values;
    scan(name, fmt("v{}.metadata.json", version), [&](const Batch& batch) {
      for (const Row& row : rows_of(batch)) values.push_back(row.at(column));
      return Status();
    });
    std::ranges::sort(values, sorts_before);
    return values;
  }

  static Literal date(int year, int month, int day) {
    return int64_t{days_since_epoch({year, month, day})};
  }

  std::string folder;
  std::map<std::string, JsonReader> expected;
};

TEST_F(PublicTables, HaveTheRowsThatOthersCounted) {
  ASSERT_FALSE(expected.empty());
  for (const auto& [name, facts] : expected) {
    for (const std::string& version : facts["rows"].keys()) {
      int64_t rows = 0;
      scan(name, version, [&](const Batch& batch) {
        rows += batch->num_rows();
        return Status();
      });
      EXPECT_EQ(rows, facts["rows"][version].integer()) << name << " " << version;
    }
  }
}

TEST_F(PublicTables, ARenamedColumnKeepsItsValues) {
  const Row renamed = sorted_column("icebird/spark/rename_column", 3, 2);
  EXPECT_EQ(renamed, sorted_column("icebird/spark/rename_column", 2, 2));
  EXPECT_THAT(renamed, ::testing::IsSupersetOf({Literal(), date(2022, 1, 1), date(2022, 1, 2)}));
}

TEST_F(PublicTables, ColumnsThatTheFilesLackComeFromThePartition) {
  EXPECT_EQ(sorted_column("duckdb/partition_integer", 2, 0), (Row{42L, 1337L}));
  EXPECT_EQ(sorted_column("duckdb/partition_decimal_integer", 2, 0),
            (Row{Int128{12300}, Int128{425630}, Int128{12345432}}));
  EXPECT_EQ(sorted_column("duckdb/hive_partitioned_table", 4, 0),
            (Row{date(2024, 1, 1), date(2024, 1, 2), date(2024, 1, 3), date(2024, 1, 3),
                 date(2024, 1, 4), date(2024, 1, 4)}));
}

}  // namespace
}  // namespace weir::iceberg
