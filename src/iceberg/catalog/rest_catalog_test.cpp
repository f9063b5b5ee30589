#include "iceberg/catalog/rest_catalog.h"

#include "base/text.h"
#include "iceberg/format/metadata_json.h"
#include "testing/matchers.h"

namespace weir::iceberg {
namespace {

using ::testing::HasSubstr;

struct FakeHttp final : net::Http {
  Result<net::Response> send(const net::Request& request, const Cancellation&) override {
    requests.push_back(request);
    return request.url.contains("/v1/config") ? config : answer;
  }

  std::vector<net::Request> requests;
  Result<net::Response> config = net::Response{.status = 200, .body = "{}"};
  Result<net::Response> answer = net::Response{.status = 404};
};

Schema schema_with_id(int32_t id) { return {.fields = {{id, "a", {TypeId::int64}}}}; }

class RestCatalogTest : public ::testing::Test {
 protected:
  RestCatalog catalog() const { return {http, address, Cancellation::never()}; }

  std::string url_given(const std::string& config) const {
    http->config->body = config;
    must(catalog().load());
    return http->requests.back().url;
  }

  CommitOutcome commit_answered(int status, const std::string& body = "") const {
    http->answer = net::Response{.status = status, .body = body};
    return catalog().commit({}, {});
  }

  JsonReader sent() const { return must(JsonReader::parse(http->requests.back().body)); }

  std::shared_ptr<FakeHttp> http = std::make_shared<FakeHttp>();
  RestAddress address{.url = "http://localhost/api",
                      .warehouse = "my house",
                      .name_space = {"x", "y z"},
                      .table = "a b/c"};
};

TEST_F(RestCatalogTest, EscapesNamesButNotThePrefix) {
  EXPECT_EQ(url_given(R"({"overrides": {"prefix": "catalogs/main"}})"),
            "http://localhost/api/v1/catalogs/main/namespaces/x%1Fy%20z/tables/a%20b%2Fc");
  EXPECT_EQ(http->requests.front().url, "http://localhost/api/v1/config?warehouse=my%20house");
  EXPECT_THAT(url_given(R"({"overrides": {"namespace-separator": "%2E"}})"),
              HasSubstr("/v1/namespaces/x%2Ey%20z/"));
}

TEST_F(RestCatalogTest, OwnSettingsRankBetweenDefaultsAndOverrides) {
  address.usual_prefix = "usual";
  EXPECT_THAT(url_given("{}"), HasSubstr("/v1/usual/"));
  EXPECT_THAT(url_given(R"({"defaults": {"prefix": "default"}})"), HasSubstr("/v1/default/"));
  address.prefix = "own";
  EXPECT_THAT(url_given(R"({"defaults": {"prefix": "default"}})"), HasSubstr("/v1/own/"));
  EXPECT_THAT(url_given(R"({"overrides": {"prefix": "forced"}})"), HasSubstr("/v1/forced/"));
}

TEST_F(RestCatalogTest, LeavesOutAnEmptyWarehouseAndATrailingSlash) {
  address.url += "/";
  address.warehouse.clear();
  EXPECT_THAT(url_given("{}"), HasSubstr("/api/v1/namespaces/"));
  EXPECT_EQ(http->requests.front().url, "http://localhost/api/v1/config");
}

TEST_F(RestCatalogTest, OnlyTheTablesOwn404MeansAbsent) {
  EXPECT_FALSE(must(catalog().load()));
  http->answer =
      net::Response{.status = 403, .body = R"({"error_code": "DENIED", "message": "no"})"};
  EXPECT_TRUE(fails_with(catalog().load(), ErrorKind::denied, "DENIED: no"));
  http->config->status = 404;
  EXPECT_TRUE(fails_with(catalog().load(), ErrorKind::invalid, "configuration"));
}

TEST_F(RestCatalogTest, ACreatedTableHasTheCatalogsIds) {
  const std::string metadata =
      serialize_metadata(initial_metadata({"s3://b/t", schema_with_id(1)}));
  http->answer = net::Response{
      .status = 200, .body = R"({"metadata-location": "m", "metadata": )" + metadata + "}"};
  const Table table = std::get<Committed>(catalog().create({.schema = schema_with_id(10)})).table;
  EXPECT_EQ(table.metadata.schema().fields.at(0).id, 1);
  EXPECT_EQ(table.metadata_location, "m");
  EXPECT_TRUE(http->requests.back().url.ends_with("/tables"));
  EXPECT_EQ(sent()["name"].text(), "a b/c");
  EXPECT_FALSE(sent()["location"].present());
}

TEST_F(RestCatalogTest, SendsACommitInTheSpecificationsWords) {
  const SnapshotId id{9007199254740993};
  catalog().commit(
      {}, {{AssertTableUuid{"u"}, AssertHead{}, AssertCurrentSchema{0}, AssertLastColumnId{4}},
           {UseNewSchema{schema_with_id(5)}, AddSnapshot{{.id = id}},
            SetHead{id, R"({"max-ref-age-ms":5})"}, RemoveSnapshots{{{7}}},
            SetProperties{{{"k", "v"}}}}});
  EXPECT_EQ(sent()["identifier"].source(), R"({"namespace":["x","y z"],"name":"a b/c"})");
  EXPECT_EQ(sent()["requirements"].source(),
            R"([{"type":"assert-table-uuid","uuid":"u"},)"
            R"({"type":"assert-ref-snapshot-id","ref":"main","snapshot-id":null},)"
            R"({"type":"assert-current-schema-id","current-schema-id":0},)"
            R"({"type":"assert-last-assigned-field-id","last-assigned-field-id":4}])");
  const std::vector<JsonReader> updates = sent()["updates"].items();
  ASSERT_EQ(updates.size(), 6);
  EXPECT_EQ(updates[0].source_without({"schema"}), R"({"action":"add-schema"})");
  EXPECT_EQ(updates[1].source(), R"({"action":"set-current-schema","schema-id":-1})");
  EXPECT_EQ(updates[2]["snapshot"]["snapshot-id"].integer(), id.value);
  EXPECT_EQ(updates[3].source(),
            R"({"action":"set-snapshot-ref","ref-name":"main","type":"branch",)"
            R"("snapshot-id":9007199254740993,"max-ref-age-ms":5})");
  EXPECT_EQ(updates[4].source(), R"({"action":"remove-snapshots","snapshot-ids":[7]})");
  EXPECT_EQ(updates[5].source(), R"({"action":"set-properties","updates":{"k":"v"}})");
}

TEST_F(RestCatalogTest, AFailingServerLeavesTheOutcomeUnknown) {
  for (const int status : {200, 408, 500, 502, 503, 504})
    EXPECT_TRUE(std::holds_alternative<Unknown>(commit_answered(status, "<html>"))) << status;
  http->answer = fail(ErrorKind::outcome_unknown, "connection dropped");
  EXPECT_TRUE(std::holds_alternative<Unknown>(catalog().commit({}, {})));
}

TEST_F(RestCatalogTest, ARefusalIsCertain) {
  const std::map<int, ErrorKind> kinds = {{400, ErrorKind::invalid},
                                          {401, ErrorKind::denied},
                                          {404, ErrorKind::not_found},
                                          {409, ErrorKind::conflict},
                                          {429, ErrorKind::unavailable}};
  for (const auto& [status, kind] : kinds) {
    const Error reason =
        std::get<Rejected>(commit_answered(status, R"({"error": {"type": "T", "message": "why"}})"))
            .reason;
    EXPECT_EQ(reason.kind, kind);
    EXPECT_THAT(reason.message, HasSubstr(fmt("HTTP {} T: why", status)));
  }
}

TEST_F(RestCatalogTest, ACommitIsSentOnceAndMayNotBeResent) {
  commit_answered(502);
  ASSERT_EQ(http->requests.size(), 2);
  EXPECT_EQ(http->requests[1].method, "POST");
  EXPECT_FALSE(http->requests[1].repeatable);
}

}  // namespace
}  // namespace weir::iceberg
