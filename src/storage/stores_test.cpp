#include "storage/stores.h"

#include "storage/location.h"
#include "testing/matchers.h"

namespace weir::storage {
namespace {

TEST(Location, HasOneSpellingAndIsNeverDecoded) {
  EXPECT_EQ(normalize("s3a://b/k/"), "s3://b/k");
  EXPECT_EQ(normalize("s3n://b/k"), "s3://b/k");
  for (const char* spelling : {"/a/x%2Fy", "file:/a/x%2Fy", "file:///a/x%2Fy//"}) {
    EXPECT_EQ(normalize(spelling), "file:///a/x%2Fy");
    EXPECT_EQ(local_path(spelling), "/a/x%2Fy");
  }
  EXPECT_EQ(local_path("s3://b/k"), std::nullopt);
  EXPECT_EQ(local_path("file://host/a"), std::nullopt);
}

TEST(Location, IsUnderAFolderOnlyByWholeNames) {
  EXPECT_TRUE(is_under("s3a://b/orders/f", "s3://b/orders/"));
  EXPECT_FALSE(is_under("s3://b/orders2/f", "s3://b/orders"));
  EXPECT_FALSE(is_under("s3://b/orders", "s3://b/orders"));
  EXPECT_FALSE(is_under("/a/../b", "/a"));
  EXPECT_FALSE(is_under("/a/b/..", "/a"));
  EXPECT_TRUE(overlaps("/a", "file:///a/"));
  EXPECT_TRUE(overlaps("/a", "/a/b"));
  EXPECT_TRUE(overlaps("/a/b", "/a"));
  EXPECT_FALSE(overlaps("/a", "/ab"));
}

TEST(Location, SplitsIntoBucketAndKey) {
  EXPECT_EQ(bucket_and_key("s3a://b/k/x y").value().bucket, "b");
  EXPECT_EQ(bucket_and_key("s3a://b/k/x y").value().key, "k/x y");
  EXPECT_EQ(bucket_and_key("s3://b/").value().key, "");
  EXPECT_FALSE(bucket_and_key("/b/k"));
}

TEST(Stores, AnUnknownSchemeIsRefusedWithTheKnownOnes) {
  EXPECT_TRUE(fails_with(open_store("ftp://b/k", {}), ErrorKind::invalid, "s3://"));
  EXPECT_TRUE(fails_with(check_location("s3://"), ErrorKind::invalid, "is not a store"));
  EXPECT_TRUE(check_location("s3a://b"));
}

TEST(Stores, ASecretThatLacksAFieldIsNamed) {
  EXPECT_TRUE(fails_with(open_store("s3://b", {.secret = "s", .fields = {{"accessKey", "k"}}}),
                         ErrorKind::invalid, "secret \"s\" has no secretKey"));
}

TEST(Stores, OnlyAnOutageOfTheCatalogFailsVending) {
  const auto vended = [](const Result<TextMap>& answer) {
    return open_vended_store("s3://b/t", {}, [=] { return answer; });
  };
  EXPECT_EQ(must(vended(TextMap{{"other.token", "t"}})), nullptr);
  EXPECT_EQ(must(vended(fail(ErrorKind::denied, "no"))), nullptr);
  EXPECT_TRUE(fails_with(vended(fail(ErrorKind::unavailable, "down")), ErrorKind::unavailable));
}

}  // namespace
}  // namespace weir::storage
