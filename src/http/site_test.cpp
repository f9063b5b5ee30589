#include "http/site.h"

#include "access/keys.h"
#include "api/test_install.h"
#include "base/clock.h"
#include "base/text.h"
#include "http/reading.h"

namespace weir::http {
namespace {

Request request_for(const std::string& line, TextMap headers = {}) {
  Request request{
      .method = split(line, ' ').at(0), .headers = std::move(headers), .started_ms = steady_ms()};
  request.set_target(split(line, ' ').at(1));
  return request;
}

TEST(Target, IsSplitBeforeItIsDecoded) {
  const Request request = request_for("GET //a%2Fb/c+%zz%4?x=1+%2B%26&&y&x=a=b");
  EXPECT_THAT(request.segments, ::testing::ElementsAre("a/b", "c+%zz%4"));
  EXPECT_EQ(request.query, (decltype(request.query){{"x", "1 +&"}, {"y", ""}, {"x", "a=b"}}));
}

TEST(Routing, AFixedSegmentBeatsAPlaceholder) {
  EXPECT_EQ(match_route(request_for("GET /api/v1/lineage/columns/a")).path_values,
            (TextMap{{"pipeline", "a"}}));
  EXPECT_EQ(match_route(request_for("GET /api/v1/lineage/tap/a")).path_values,
            (TextMap{{"nodeType", "tap"}, {"name", "a"}}));
}

TEST(Input, ComesFromTheQueryTheHeadersAndTheForm) {
  const TestFolder folder;
  const Request request =
      request_for("POST /api/v1/pipeline/upload?Partition_By=a&types=x=int&mode=",
                  {{"content-type", "multipart/form-data; boundary=b"}, {"idempotency-key", "k"}});
  Received received;
  const BodyReader reader =
      must(read_input(request, match_route(request), {}, &folder.scratch(), [&](Received whole) {
        received = std::move(whole);
        return Response{};
      }));
  must(reader.take(
      "--b\r\nContent-Disposition: form-data; name=partitionBy\r\n\r\nb\r\n"
      "--b\r\nContent-Disposition: form-data; name=file; filename=../../a.csv\r\n\r\nid\r\n--b--"));
  must(reader.finish());
  EXPECT_EQ(to_text(received.input),
            R"({"partitionBy":["a","b"],"types":{"x":"int"},"mode":null,"idempotencyKey":"k"})");
  EXPECT_EQ(received.files.at(0).name, "a.csv");
  EXPECT_EQ(must(read_file(received.files.at(0).path)), "id");
}

/// Asks the site as the server does, but without a socket.
class SiteTest : public ::testing::Test {
 protected:
  Response ask(const std::string& line, const TextMap& headers = {}, const std::string& body = "") {
    const Request request = request_for(line, headers);
    const auto outcome = [&]() -> Result<Response> {
      const Answer answer = WEIR_TRY(site.begin(request));
      const auto* reader = std::get_if<BodyReader>(&answer);
      return reader != nullptr ? reader->take(body).and_then(reader->finish)
                               : std::get<Response>(answer);
    };
    return site.end(request, outcome());
  }

  TestFolder folder;
  std::unique_ptr<api::Install> install =
      api::test_install(folder, {{"WEIR_ALLOWED_HOSTS", "weir.example"}});
  service::Service service{*install};
  Site site{service, nullptr, true, Cancellation::never()};
};

TEST_F(SiteTest, MistakesAreNamed) {
  const TextMap form = {{"content-type", "multipart/form-data; boundary=b"}};
  const std::vector<std::tuple<int, Response, std::string>> cases = {
      {404, ask("GET /api/v1/nothing"), "openapi.json"},
      {405, ask("PUT /api/v1/pipelines"), "GET"},
      {400, ask("GET /api/v1/pipeline"), "pipeline"},
      {400, ask("GET /api/v1/pipelines?colour=red"), "colour"},
      {400, ask("GET /api/v1/pipeline?pipeline=a&name=b"), "twice"},
      {400, ask("POST /api/v1/pipeline", {}, "{"), "line 1"},
      {400, ask("POST /api/v1/pipeline", {}, "[]"), "not a JSON object"},
      {400, ask("POST /api/v1/pipeline", {}, R"({"name": "a"})"), "destination"},
      {400, ask("POST /api/v1/pipeline", form), "not a form"},
      {413, ask("POST /api/v1/pipeline", {{"content-length", "99999999"}}), "WEIR_MAX_BODY_MB"},
      {400, ask("POST /api/v1/pipeline/upload", {}, "{}"), "multipart"},
      {400, ask("POST /api/v1/pipeline/upload?pipeline=a", form, "--b--"), "no file"}};
  for (const auto& [status, response, words] : cases) {
    EXPECT_EQ(response.status, status) << words;
    EXPECT_THAT(response.body, ::testing::HasSubstr(words));
  }
}

TEST_F(SiteTest, AWebPageCannotDriveALocalServer) {
  const std::vector<TextMap> refused = {{{"host", "rebound.example"}},
                                        {{"host", "127.0.0.1.rebound.example"}},
                                        {{"origin", "https://other.example"}},
                                        {{"origin", "http://127.0.0.1:1"}},
                                        {{"origin", "null"}},
                                        {{"sec-fetch-site", "cross-site"}}};
  for (const TextMap& headers : refused) {
    for (const char* line : {"GET /api/v1/pipelines", "POST /mcp"})
      EXPECT_EQ(ask(line, headers).status, 403) << headers.begin()->second;
  }
  const std::vector<TextMap> allowed = {
      {{"origin", "http://localhost"}, {"sec-fetch-site", "same-origin"}},
      {{"host", "localhost:1"}},
      {{"host", "weir.example"}, {"origin", "https://weir.example"}}};
  for (const TextMap& headers : allowed)
    EXPECT_EQ(ask("GET /api/v1/pipelines", headers).body, "[]");
}

TEST_F(SiteTest, ABodyIsNotReadForACallerWhoMayNotSendIt) {
  const std::string key = must(
      access::Keys(install->database()).create({"k", must(access::Grants::parse({"job:read"}))}));
  for (const auto& [given, status] : {std::pair(key, 403), {"wrong", 401}}) {
    const Request request = request_for("POST /api/v1/pipeline/upload", {{"x-api-key", given}});
    EXPECT_EQ(std::get<Response>(must(site.begin(request))).status, status);
  }
  EXPECT_EQ(ask("GET /healthz").status, 200);
}

}  // namespace
}  // namespace weir::http
