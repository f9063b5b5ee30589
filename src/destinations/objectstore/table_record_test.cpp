#include "destinations/objectstore/table_record.h"

#include "testing/matchers.h"

namespace weir::destinations {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

CatalogEntry entry_of(const std::string& table, const std::string& uuid,
                      pipeline::CatalogMode mode = pipeline::CatalogMode::rest) {
  return {.mode = mode, .name = {"c", "s", table}, .uuid = uuid, .metadata_location = "v1"};
}

TEST(TableRecord, AnOpenCreationKeepsItsTokenUntilItIsAnswered) {
  TableRecord record;
  EXPECT_FALSE(record.request_creation(entry_of("t", ""), "first"));
  EXPECT_TRUE(record.request_creation(entry_of("t", ""), "second"));
  record.confirm_creation(entry_of("t", "u"));
  EXPECT_EQ(record->created->token, "first");
  EXPECT_FALSE(record.request_creation(entry_of("t", ""), "third"));
  EXPECT_EQ(record->created->token, "third");
}

TEST(TableRecord, OnlyATableInRestModeGuardsItsPrefix) {
  TableRecord record;
  EXPECT_TRUE(record.take_up(entry_of("t", "u", pipeline::CatalogMode::managed), "here"));
  EXPECT_THAT(record->guarded, IsEmpty());
  record.note_registration(entry_of("other", ""), false);
  record.request_creation(entry_of("t", ""), "token");
  EXPECT_TRUE(record.take_up(entry_of("t", "v"), "here"));
  EXPECT_FALSE(record.take_up(entry_of("t", "v"), "here"));
  EXPECT_THAT(record->guarded, ElementsAre("here"));
  EXPECT_FALSE(record->created || record->registered);
}

TEST(TableRecord, ACommitToAnotherTableChangesNothing) {
  TableRecord record;
  record.take_up(entry_of("t", "u"), "here");
  record.note_run("run", "refused", "failed");
  EXPECT_FALSE(record.note_commit("other", "v2"));
  EXPECT_EQ(record->last_error, "failed");
  EXPECT_TRUE(record.note_commit("u", "v2"));
  EXPECT_EQ(record->committed->metadata_location, "v2");
  EXPECT_FALSE(record.clear_problems());
}

TEST(TableRecord, ARetiredPipelineGuardsItsPrefixOnlyWhileTheFilesAreThere) {
  TableRecord kept;
  kept.take_up(entry_of("t", "u"), "here");
  TableRecord erased = kept;
  kept.retire("here");
  EXPECT_TRUE(kept.protects_something());
  EXPECT_TRUE(kept->committed->is_inherited);

  erased.begin_erasure("here");
  erased.end_erasure(true);
  erased.retire("here");
  EXPECT_FALSE(erased.protects_something());
}

}  // namespace
}  // namespace weir::destinations
