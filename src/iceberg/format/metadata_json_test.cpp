#include "iceberg/format/metadata_json.h"

#include <filesystem>

#include "base/text.h"
#include "formats/archives/compression.h"
#include "iceberg/format/table_change.h"
#include "iceberg/format/test_damage.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

using ::testing::HasSubstr;

/// Every "kept" stands for something that Weir does not model.
constexpr std::string_view foreign_table = R"({
  "format-version": 2, "table-uuid": "u", "location": "s3://b/t/", "last-sequence-number": 1,
  "last-updated-ms": 9000000000000, "last-column-id": 5, "current-schema-id": 0,
  "schemas": [{"type": "struct", "schema-id": 0, "identifier-field-ids": [1], "fields": [
    {"id": 1, "name": "id", "required": true, "type": "long", "of-field": "kept"},
    {"id": 2, "name": "tags", "required": false, "type": {"type": "map", "key-id": 3,
     "key": "string", "value-id": 4, "value-required": false, "value": {"type": "list",
     "element-id": 5, "element-required": true, "element": "kept-type"}}}]}],
  "default-spec-id": 0, "last-partition-id": 1000,
  "partition-specs": [{"spec-id": 0, "fields": [
    {"name": "z", "transform": "kept-transform", "source-id": 1, "field-id": 1000}]}],
  "default-sort-order-id": 0, "sort-orders": [{"order-id": 0, "fields": []}],
  "current-snapshot-id": 9007199254740993, "of-table": "kept",
  "refs": {"main": {"snapshot-id": 9007199254740993, "type": "branch", "max-ref-age-ms": 5}},
  "snapshots": [{"snapshot-id": 9007199254740993, "sequence-number": 1, "timestamp-ms": 1,
                 "manifest-list": "list", "of-snapshot": "kept"}],
  "snapshot-log": [{"timestamp-ms": 1, "snapshot-id": 9007199254740993}],
  "statistics": [{"snapshot-id": 9007199254740993, "statistics-path": "kept.stats"}]})";

constexpr SnapshotId first{9007199254740993};

TableMetadata with_snapshot(const TableMetadata& base, int64_t id) {
  const Snapshot snapshot{{id}, base.head(), base.last_sequence_number + 1, 2, "list"};
  return must(apply_change(base, fmt("before-{}", id),
                           {.updates = {AddSnapshot{snapshot}, move_head(base, {id})}}));
}

TEST(Metadata, WhatIsNotUnderstoodSurvivesACommit) {
  const TableMetadata base = must(parse_metadata(foreign_table));
  const std::string text = serialize_metadata(with_snapshot(base, 2));
  for (const char* kept :
       {R"("of-table":"kept")", R"("of-field":"kept")", R"("of-snapshot":"kept")", "kept-type",
        "kept-transform", "kept.stats", R"("identifier-field-ids":[1])", R"("max-ref-age-ms":5)"}) {
    EXPECT_THAT(text, HasSubstr(kept));
  }
  EXPECT_EQ(must(parse_metadata(text)).schema().fields, base.schema().fields);
  EXPECT_EQ(serialize_metadata(must(parse_metadata(text))), text);
}

TEST(Metadata, SnapshotIdsKeepEveryBit) {
  EXPECT_EQ(must(parse_metadata(serialize_metadata(must(parse_metadata(foreign_table))))).head(),
            first);
  EXPECT_TRUE(fails_with(
      parse_metadata(replace_all(foreign_table, "9007199254740993", "9223372036854775808")),
      ErrorKind::invalid));
}

TEST(Metadata, MinusOneMeansNoSnapshot) {
  const std::string text = serialize_metadata(initial_metadata({.location = "/t"}));
  EXPECT_THAT(text, HasSubstr(R"("current-snapshot-id":-1)"));
  EXPECT_EQ(must(parse_metadata(text)).head(), std::nullopt);
}

TEST(Metadata, HonoursTheConfiguredDataFolder) {
  TableMetadata table = must(parse_metadata(foreign_table));
  EXPECT_EQ(table.data_folder(), "s3://b/t/data");
  table.properties["write.data.path"] = "s3://other/";
  EXPECT_EQ(table.data_folder(), "s3://other");
}

TEST(Metadata, LogKeepsTheLatestPredecessorsAndNeverRunsBackwards) {
  TableMetadata table = must(parse_metadata(foreign_table));
  table.properties["write.metadata.previous-versions-max"] = "2";
  for (int id = 1; id <= 4; ++id) table = with_snapshot(table, id);
  ASSERT_EQ(table.metadata_log.size(), 2);
  EXPECT_EQ(table.metadata_log[0].file, "before-3");
  EXPECT_EQ(table.metadata_log[1].file, "before-4");
  EXPECT_EQ(table.last_updated_ms, 9000000000000);
  table.properties["write.metadata.previous-versions-max"] = "0";
  EXPECT_EQ(with_snapshot(table, 5).metadata_log.size(), 1);
}

TEST(Metadata, AnUnmetRequirementIsAConflict) {
  const TableMetadata table = must(parse_metadata(foreign_table));
  EXPECT_TRUE(apply_change(
      table, "",
      {{AssertTableUuid{"u"}, AssertHead{first}, AssertCurrentSchema{0}, AssertLastColumnId{5}}}));
  const std::vector<Requirement> unmet = {AssertTableUuid{"v"}, AssertHead{},
                                          AssertCurrentSchema{1}, AssertLastColumnId{4}};
  for (const Requirement& requirement : unmet)
    EXPECT_TRUE(
        fails_with(apply_change(table, "", {.requirements = {requirement}}), ErrorKind::conflict));
}

TEST(Metadata, ARemovedSnapshotTakesItsLogAndStatisticsAlong) {
  const TableMetadata base = with_snapshot(must(parse_metadata(foreign_table)), 2);
  EXPECT_EQ(statistics_files(base).size(), 1);
  const TableMetadata table = must(apply_change(base, "", {.updates = {RemoveSnapshots{{first}}}}));
  EXPECT_EQ(table.ancestry().size(), 1);
  EXPECT_EQ(table.snapshot_log.size(), 1);
  EXPECT_TRUE(statistics_files(table).empty());
}

TEST(Metadata, ATaggedSnapshotCannotBeRemoved) {
  TableMetadata base = with_snapshot(must(parse_metadata(foreign_table)), 2);
  base.refs["audit"] = {first, "tag"};
  EXPECT_TRUE(fails_with(apply_change(base, "", {.updates = {RemoveSnapshots{{first}}}}),
                         ErrorKind::invalid, "tag audit"));
}

TEST(Metadata, IsRefusedWhereverItIsCutOff) {
  for (const std::string& whole :
       {std::string(foreign_table), formats::deflate(foreign_table, formats::Framing::gzip)}) {
    EXPECT_TRUE(parse_metadata(whole));
    for (size_t size = 0; size < whole.size(); size += 3)
      ASSERT_TRUE(fails_with(parse_metadata(whole.substr(0, size)), ErrorKind::invalid)) << size;
  }
}

TEST(Metadata, FlippedBitsGiveAnErrorOrAUsableTable) {
  for (const std::string& damaged : with_flipped_bits(std::string(foreign_table), 1000)) {
    const auto table = parse_metadata(damaged);
    if (!table) continue;
    EXPECT_NE(table->find_schema(table->current_schema_id), nullptr);
    EXPECT_NE(table->find_spec(table->default_spec_id), nullptr);
    EXPECT_EQ(table->ancestry().size(), 1);
  }
}

TEST(Metadata, AgreesWithJavaOnItsTestFiles) {
  if (!public_test_data()) GTEST_SKIP() << "WEIR_TEST_DATA is not set";
  for (const std::string verdict : {"valid", "invalid"}) {
    int files = 0;
    for (const auto& file : std::filesystem::directory_iterator(*public_test_data() +
                                                                "/iceberg/metadata/" + verdict)) {
      const auto table = parse_metadata(must(read_file(file.path())));
      EXPECT_EQ(table.has_value(), verdict == "valid")
          << file.path() << table.error_or(Error()).message;
      ++files;
    }
    EXPECT_GT(files, 0);
  }
}

}  // namespace
}  // namespace weir::iceberg
