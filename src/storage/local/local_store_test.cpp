#include <atomic>

#include "base/parallel.h"
#include "base/text.h"
#include "storage/location.h"
#include "storage/stores.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir::storage {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class LocalStoreTest : public ::testing::Test {
 protected:
  std::string at(const std::string& name) const { return folder.path() + "/" + name; }

  std::vector<std::string> names_in(const std::string& name) const {
    std::vector<std::string> names;
    for (const ObjectInfo& object : must(store->list(at(name))))
      names.push_back(object.location.substr(normalize(at(name)).size() + 1));
    return names;
  }

  TestFolder folder;
  std::shared_ptr<ObjectStore> store = make_local_store();
};

TEST_F(LocalStoreTest, ReadsWhatWasLastPut) {
  must(store->put(at("a/b/c"), "old"));
  must(store->put("file://" + at("a/b/c"), "0123456789"));
  EXPECT_EQ(must(store->read(at("a/b/c"))), "0123456789");
  EXPECT_EQ(must(store->read_range(at("a/b/c"), 7, 100)), "789");
  EXPECT_EQ(must(store->size_of(at("a/b/c"))), 10);
}

TEST_F(LocalStoreTest, TellsAMissingObjectFromAForeignOne) {
  must(store->put(at("a"), "x"));
  must(store->remove(at("a")));
  EXPECT_TRUE(store->remove(at("a")));
  EXPECT_TRUE(fails_with(store->read(at("a")), ErrorKind::not_found));
  EXPECT_EQ(must(store->size_of(at("a"))), std::nullopt);
  EXPECT_THAT(names_in("a"), IsEmpty());
  EXPECT_TRUE(fails_with(store->read("s3://b/a"), ErrorKind::invalid, "not on this machine"));
}

TEST_F(LocalStoreTest, OneOfRacingCreatorsWins) {
  for (int round = 0; round < 10; ++round) {
    const std::string location = at(fmt("{}/v1", round));
    std::atomic<int> winners = 0;
    std::atomic<size_t> winner = 0;
    const auto race = [&](size_t writer) -> Status {
      if (!WEIR_TRY(store->put_if_absent(location, std::to_string(writer)))) return {};
      ++winners;
      winner = writer;
      return {};
    };
    must(parallel_for(8, race, 8));
    EXPECT_EQ(winners, 1);
    EXPECT_EQ(must(store->read(location)), std::to_string(winner));
  }
}

TEST_F(LocalStoreTest, OnlyAFinishedWriterLeavesAnObject) {
  must(must(store->create(at("t/abandoned")))->write("x"));
  auto writer = must(store->create(at("t/kept")));
  must(writer->write("ab"));
  must(writer->write("c"));
  must(writer->finish());
  writer.reset();
  EXPECT_TRUE(fails_with(store->create(at("t/kept")), ErrorKind::conflict));
  EXPECT_THAT(names_in("t"), ElementsAre("kept"));
  EXPECT_EQ(must(store->read(at("t/kept"))), "abc");
}

TEST_F(LocalStoreTest, ListsEveryDepthInOrderWithoutDrafts) {
  for (const char* name : {"t/z", "t/a/b/c", "t/m", "t2/other"}) folder.write(name, "x");
  folder.write(fmt("t/.1{}", draft_suffix), "x");
  EXPECT_THAT(names_in("t"), ElementsAre("a/b/c", "m", "z"));
}

TEST_F(LocalStoreTest, AVersionLastsUntilTheObjectIsReplaced) {
  must(store->put(at("t/a"), "old"));
  const ObjectInfo old = must(store->list(at("t"))).at(0);
  EXPECT_EQ(must(store->inspect(at("t/a"))).value().version, old.version);
  EXPECT_EQ(must(store->read_version(old, 1, 2)), "ld");
  must(store->put(at("t/a"), "new"));
  EXPECT_TRUE(fails_with(store->read_version(old, 1, 2), ErrorKind::conflict, "replaced"));
}

TEST_F(LocalStoreTest, TidyingRemovesOnlyDraftsAndEmptyFolders) {
  folder.write("t/data/kept", "x");
  folder.write(fmt("t/metadata/.1{}", draft_suffix), "x");
  must(make_folders(at("t/data/a=1/b=2")));
  must(store->tidy(at("t"), ""));
  EXPECT_FALSE(is_folder(at("t/metadata")));
  EXPECT_FALSE(is_folder(at("t/data/a=1")));
  EXPECT_THAT(names_in("t"), ElementsAre("data/kept"));
}

}  // namespace
}  // namespace weir::storage
