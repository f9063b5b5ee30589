#include "iceberg/catalog/path_catalog.h"

#include "base/text.h"
#include "formats/archives/compression.h"
#include "iceberg/format/metadata_json.h"
#include "storage/stores.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

class PathCatalogTest : public ::testing::Test {
 protected:
  Table fresh() const { return {initial_metadata({.location = folder.path()})}; }
  std::string file(const std::string& name) const { return folder.path() + "/metadata/" + name; }
  Table load() { return must(catalog.load()).value(); }
  int64_t version() { return catalog.version_of(load().metadata_location).value(); }

  Table commit(const Table& base, const TextMap& properties = {}) {
    return std::get<Committed>(catalog.commit(base, {.updates = {SetProperties{properties}}}))
        .table;
  }

  void commit_versions(int count) {
    Table table = fresh();
    for (int i = 0; i < count; ++i) table = commit(table);
  }

  bool conflicts(const Table& base) {
    const CommitOutcome outcome = catalog.commit(base, {});
    const auto* rejected = std::get_if<Rejected>(&outcome);
    return rejected != nullptr && rejected->reason.kind == ErrorKind::conflict;
  }

  TestFolder folder;
  std::shared_ptr<storage::ObjectStore> store = storage::make_local_store();
  PathCatalog catalog{store, folder.path()};
};

TEST_F(PathCatalogTest, LaysOutVersionsAsHadoopCatalogsDo) {
  EXPECT_FALSE(must(catalog.load()));
  commit_versions(2);
  EXPECT_EQ(must(store->read(file("version-hint.text"))), "2");
  EXPECT_EQ(load().metadata_location, file("v2.metadata.json"));
  EXPECT_EQ(load().metadata.metadata_log.at(0).file, file("v1.metadata.json"));
}

TEST_F(PathCatalogTest, FindsTheHighestVersionWhateverTheHintSays) {
  commit_versions(10);
  must(store->put(file("00011-abc.metadata.json"), "{}"));
  for (const char* hint : {"3\n", "", "junk", "99", "-1"}) {
    must(store->put(catalog.hint_location(), hint));
    EXPECT_EQ(version(), 10) << hint;
  }
  must(store->remove(catalog.hint_location()));
  EXPECT_EQ(version(), 10);
}

TEST_F(PathCatalogTest, TheSecondWriterFromOneBaseLoses) {
  const Table base = commit(fresh());
  commit(base, {{"by", "first"}});
  EXPECT_TRUE(conflicts(base));
  EXPECT_TRUE(conflicts(fresh()));
  EXPECT_EQ(load().metadata.property("by"), "first");
}

TEST_F(PathCatalogTest, RemovedVersionsAreNotWrittenAgain) {
  const Table base = commit(fresh());
  commit(commit(base));
  must(store->remove(file("v1.metadata.json")));
  must(store->remove(file("v2.metadata.json")));
  EXPECT_TRUE(conflicts(base));
  EXPECT_TRUE(conflicts(fresh()));
  EXPECT_EQ(version(), 3);
}

TEST_F(PathCatalogTest, WritesGzipWhereTheTableAsks) {
  const Table base = commit(fresh());
  commit(base, {{"write.metadata.compression-codec", "gzip"}});
  EXPECT_EQ(load().metadata_location, file("v2.gz.metadata.json"));
  EXPECT_TRUE(must(store->read(file("v2.gz.metadata.json"))).starts_with("\x1F\x8B"));
  EXPECT_TRUE(conflicts(base));
}

TEST_F(PathCatalogTest, ReadsTheOlderGzipSpelling) {
  const std::string text = serialize_metadata(commit(fresh()).metadata);
  must(store->put(file("v2.metadata.json.gz"), formats::deflate(text, formats::Framing::gzip)));
  EXPECT_EQ(version(), 2);
}

TEST_F(PathCatalogTest, IgnoresATrailingSlash) {
  catalog = PathCatalog(store, folder.path() + "/");
  commit_versions(2);
  EXPECT_EQ(version(), 2);
}

TEST_F(PathCatalogTest, ADamagedVersionIsAnErrorRatherThanAnOlderTable) {
  commit_versions(2);
  must(store->put(file("v2.metadata.json"), "{"));
  EXPECT_TRUE(fails_with(catalog.load(), ErrorKind::invalid, "v2.metadata.json"));
}

}  // namespace
}  // namespace weir::iceberg
