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

TEST(Stores, AnAzureLocationNamesAContainerAtOneOfAzuresOwnHosts) {
  EXPECT_EQ(normalize("abfs://c@a.dfs.core.windows.net/k/"), "abfss://c@a.dfs.core.windows.net/k");
  EXPECT_TRUE(check_location("abfss://c@a.dfs.core.chinacloudapi.cn/k"));
  for (const char* bucket : {"c", "c@a", "a.dfs.core.windows.net", "@a.dfs.core.windows.net",
                             "c@a.dfs.lake.test", "c@lake.test#.dfs.core.windows.net"})
    EXPECT_TRUE(fails_with(check_bucket("azure", bucket), ErrorKind::invalid, "CONTAINER@"));
  EXPECT_EQ(bucket_and_key("abfss://c@a.dfs.core.windows.net/k").value().root_of("d"),
            "abfss://d@a.dfs.core.windows.net");
}

TEST(Stores, VendedCredentialsServeOnlyTheirOwnStoreAndAccount) {
  const auto serves = [](const char* location, const char* property) {
    return must(open_vended_store(location, {}, [=] { return TextMap{{property, "x"}}; })) !=
           nullptr;
  };
  const char* azure = "abfss://c@a.dfs.core.windows.net/t";
  EXPECT_TRUE(serves(azure, "adls.sas-token.a.dfs.core.windows.net"));
  EXPECT_TRUE(serves(azure, "adls.sas-token.a"));
  EXPECT_FALSE(serves(azure, "adls.sas-token.b.dfs.core.windows.net"));
  EXPECT_FALSE(serves(azure, "gcs.oauth2.token"));
  EXPECT_TRUE(serves("gs://b/t", "gcs.oauth2.token"));
}

TEST(Stores, ATableIsInReachInItsPipelinesBucketOrInOneThatACatalogKeeps) {
  EXPECT_TRUE(is_in_reach("s3a://b/other", "s3://b/t"));
  EXPECT_TRUE(is_in_reach("s3://1a2b--table-s3", "s3://b/t"));
  for (const char* location : {"s3://b", "s3://c/t", "gs://b/t", "gs://1a2b--table-s3", "/b/t"})
    EXPECT_FALSE(is_in_reach(location, "s3://b/t")) << location;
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
