#include "mcp/protocol.h"

#include "api/test_install.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"
#include "mcp/bounded.h"

namespace weir::mcp {
namespace {

using ::testing::HasSubstr;

constexpr const char* newest = "2026-07-28";

Json rpc_request(const char* method, const Json& params = Json::object(), const Json& id = 1) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}};
}

Json meta_of(const char* revision) {
  return {{"io.modelcontextprotocol/protocolVersion", revision},
          {"io.modelcontextprotocol/clientCapabilities", Json::object()}};
}

class Mcp : public ::testing::Test {
 protected:
  /// The answer, with its HTTP status as one more member if it is an object.
  Json send_text(const std::string& text, const TextMap* headers = nullptr) {
    const service::McpAnswer answer = answer_message(service, identity, {text, headers});
    Json body = must(parse_json(answer.text.value_or("{}")));
    if (body.is_object()) body["status"] = answer.status;
    return body;
  }
  Json send(const Json& message, const TextMap& headers = {}) {
    return send_text(to_text(message), &headers);
  }

  /// A request of the newest revision. A header that is given as empty is left out.
  Json send_newest(const char* method, Json params = Json::object(), TextMap headers = {}) {
    params.emplace("_meta", meta_of(newest));
    headers.insert({{"mcp-protocol-version", newest},
                    {"mcp-method", method},
                    {"mcp-name", params.value("name", "")}});
    std::erase_if(headers, [](const auto& header) { return header.second.empty(); });
    return send(rpc_request(method, params), headers);
  }

  Json tool(const char* name, const std::string& arguments) {
    return send(rpc_request("tools/call",
                            {{"name", name}, {"arguments", must(parse_json(arguments))}}))
        .at("result");
  }

  /// The warnings of create_pipeline, for a pipeline that was defined with these members.
  std::string warnings_after(const std::string& members) {
    const char* store =
        R"("destination": {"objectStore": {"prefixKey": "a", "fileFormat": "iceberg"}})";
    EXPECT_EQ(tool("apply_pipeline",
                   fmt(R"({"definition": {"name": "a", {}, {}}})", store, members))["isError"],
              false);
    return to_text(
        tool("create_pipeline", R"({"pipeline": "a"})")["structuredContent"]["warnings"]);
  }

  static std::string refusal(Json answer) {
    return fmt("{} {}", to_text(answer["status"]), to_text(answer["error"]["code"]));
  }
  static std::string error_of(Json result) {
    return result["isError"] == true ? result["content"][0].value("text", "") : "";
  }

  TestFolder folder;
  std::unique_ptr<api::Install> install = api::test_install(folder);
  service::Service service{*install};
  service::Identity identity{{"cli", "mcp"}, access::Grants::everything()};
};

TEST_F(Mcp, TheNewestRevisionNeedsNoHandshake) {
  Json found = send_newest("server/discover")["result"];
  EXPECT_EQ(found["supportedVersions"][0], newest);
  EXPECT_TRUE(found["capabilities"].contains("tools"));
  const Json listing = send_newest("tools/list")["result"];
  for (Json result :
       {found, listing, send_newest("tools/call", {{"name", "list_pipelines"}})["result"]}) {
    EXPECT_EQ(result["resultType"], "complete");
    EXPECT_EQ(result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "weir");
  }
  for (const Json& result : {found, listing}) {
    EXPECT_EQ(result.value("cacheScope", ""), "private");
    EXPECT_GE(result.value("ttlMs", -1), 0);
  }
  EXPECT_EQ(refusal(send_newest("ping")), "404 -32601");
  Json meta = meta_of(newest);
  meta.erase("io.modelcontextprotocol/clientCapabilities");
  EXPECT_EQ(refusal(send_newest("tools/list", {{"_meta", meta}})), "400 -32602");
}

TEST_F(Mcp, ARevisionThatWeirLacksIsRefusedWithThoseThatItHas) {
  Json old = send(rpc_request("ping"), {{"mcp-protocol-version", "1999"}});
  EXPECT_EQ(refusal(old), "400 -32022");
  EXPECT_EQ(old["error"]["data"]["requested"], "1999");
  Json later = send_text(to_text(rpc_request("tools/list", {{"_meta", meta_of("2999-01-01")}})));
  EXPECT_EQ(refusal(later), "400 -32022");
  EXPECT_EQ(later["error"]["data"]["supported"][1], "2025-11-25");
  EXPECT_EQ(
      send(rpc_request("initialize", {{"protocolVersion", newest}}))["result"]["protocolVersion"],
      "2025-11-25");
}

TEST_F(Mcp, HeadersMustSayWhatTheBodyDoes) {
  const Json params = {{"name", "list_pipelines"}};
  for (const char* header : {"mcp-protocol-version", "mcp-method", "mcp-name"}) {
    for (const char* value : {"", "2025-11-25"})
      EXPECT_EQ(refusal(send_newest("tools/call", params, {{header, value}})), "400 -32020")
          << header;
  }
  const std::string encoded = fmt("=?base64?{}?=", to_base64("list_pipelines"));
  EXPECT_TRUE(send_newest("tools/call", params, {{"mcp-name", encoded}}).contains("result"));
}

TEST_F(Mcp, BatchesAreTakenFromTheRevisionThatHasThem) {
  const Json told = {{"jsonrpc", "2.0"}, {"method", "notifications/initialized"}};
  const Json batch = Json::array(
      {rpc_request("ping"), told, rpc_request("tools/call", {{"name", "list_pipelines"}}, "two")});
  Json answers = send(batch);
  EXPECT_EQ(answers, send_text(to_text(batch)));
  ASSERT_EQ(answers.size(), 2);
  EXPECT_EQ(answers[1]["id"], "two");
  EXPECT_TRUE(answers[0].contains("result") && answers[1].contains("result"));
  EXPECT_EQ(send(Json::array({told}))["status"], 202);
  EXPECT_EQ(refusal(send(batch, {{"mcp-protocol-version", "2025-06-18"}})), "400 -32600");
}

TEST_F(Mcp, AMalformedMessageIsNotASuccess) {
  EXPECT_EQ(refusal(send_text("{")), "400 -32700");
  for (const Json& message : {Json::object(), Json::array(), rpc_request("ping", {}, nullptr)})
    EXPECT_EQ(refusal(send(message)), "400 -32600");
  const std::string deep = std::string(100, '[') + std::string(100, ']');
  EXPECT_EQ(send_text(fmt(R"({"params": {}, "id": 7})", deep))["id"], 7);
}

TEST_F(Mcp, NoToolThatCanReplaceSomethingClaimsOnlyToAdd) {
  Json listing = send(rpc_request("tools/list"));
  std::map<std::string, bool> destroys;
  for (Json& one : listing["result"]["tools"])
    destroys[one["name"]] = one["annotations"]["destructiveHint"];
  for (const char* name :
       {"upload_data", "run_tap", "create_pipeline", "apply_pipeline", "set_catalog"})
    EXPECT_TRUE(destroys[name]) << name;
}

TEST_F(Mcp, AReadOnlyCallerIsOfferedAndAllowedNoChange) {
  identity.read_only = true;
  EXPECT_THAT(to_text(send(rpc_request("tools/list"))),
              ::testing::Not(HasSubstr(R"("name":"create_pipeline")")));
  EXPECT_THAT(error_of(tool("create_pipeline", R"({"pipeline": "a"})")),
              HasSubstr("--allow-writes"));
}

TEST_F(Mcp, CreatePipelineDoesNotDropTheOtherDestinationsWriteMode) {
  EXPECT_THAT(error_of(tool("create_pipeline", R"({"pipeline": "a", "truncate": true})")),
              HasSubstr("truncate"));
  EXPECT_THAT(
      error_of(tool(
          "create_pipeline",
          R"({"pipeline": "a", "database": "main", "credentialsSecret": "a", "writeMode": "overwrite"})")),
      HasSubstr("writeMode"));
}

TEST_F(Mcp, CreatePipelineWarnsOfWhatItIgnoresOrDrops) {
  EXPECT_THAT(to_text(tool("create_pipeline",
                           R"({"pipeline": "b", "table": "c"})")["structuredContent"]["warnings"]),
              ::testing::StartsWith("[\"ignored table"));
  EXPECT_THAT(warnings_after(R"("catalog": "hr", "dataQuality": {"rules": [{"notNull": ["id"]}]})"),
              HasSubstr("no longer has its catalog and dataQuality"));
  EXPECT_THAT(
      warnings_after(
          R"("source": {"schemaProperties": {"fields": [{"name": "zip", "type": "string"}]}})"),
      HasSubstr("no longer has its field zip"));
  EXPECT_EQ(warnings_after(R"("tags": ["x"])"), "[]");
  EXPECT_EQ(tool("get_pipeline", R"({"pipeline": "a"})")["structuredContent"]["tags"][0], "x");
}

TEST_F(Mcp, NullIsAnArgumentThatIsNotGiven) {
  EXPECT_EQ(error_of(tool("create_pipeline",
                          R"({"pipeline": "a", "destination": null, "database": null})")),
            "");
}

TEST(Bounds, AResultIsCutToFitAndKeepsItsShape) {
  Json result = {{"count", 1},
                 {"rows", std::vector<std::string>(100, std::string(100, 'x'))},
                 {"log", std::string(5000, 'y')}};
  EXPECT_FALSE(cut_to_fit(result, 20'000));
  EXPECT_TRUE(cut_to_fit(result, 2000));
  EXPECT_LE(to_text(result).size(), 2000);
  EXPECT_EQ(result["count"], 1);
  EXPECT_EQ(result["rows"][0], std::string(100, 'x'));
  EXPECT_THAT(result.value("log", ""), ::testing::EndsWith("…"));
}

}  // namespace
}  // namespace weir::mcp
