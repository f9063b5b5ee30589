#include "base/text.h"
#include "net/retry.h"
#include "net/sign_in.h"
#include "net/url.h"
#include "testing/matchers.h"

namespace weir::net {
namespace {

/// Gives its answers in order, and keeps the requests.
struct ScriptedHttp final : Http {
  Result<Response> send(const Request& request, const Cancellation&) override {
    requests.push_back(request);
    return answers.at(requests.size() - 1);
  }

  std::vector<Result<Response>> answers;
  std::vector<Request> requests;
};

Response token(std::string_view value, int seconds = 3600) {
  return {200, {}, fmt(R"({"access_token": "{}", "expires_in": {}})", value, seconds)};
}

class RequestsTest : public ::testing::Test {
 protected:
  static Result<Response> get(const std::shared_ptr<Http>& http) {
    return http->send({.url = "https://lake.test/api"}, Cancellation::never());
  }

  std::string authorizations() const {
    std::vector<std::string> values;
    for (Request& request : server->requests) values.push_back(request.headers["Authorization"]);
    return join(values, ", ");
  }

  std::shared_ptr<ScriptedHttp> server = std::make_shared<ScriptedHttp>();
  WorkspaceAccess oauth{.oauth = OAuthClient{"https://lake.test/token", "id", "s3", "all-apis"}};
};

TEST(Retry, ResendsAWriteOnlyWhereItCertainlyHadNoEffect) {
  struct Case {
    Result<Response> outcome;
    bool read_is_resent;
    bool write_is_resent;
  };
  const std::vector<Case> cases = {{Response{200}, false, false},
                                   {Response{404}, false, false},
                                   {Response{409}, false, false},
                                   {Response{429}, true, true},
                                   {Response{500}, true, false},
                                   {Response{501}, false, false},
                                   {Response{503}, true, false},
                                   {fail(ErrorKind::unavailable, ""), true, true},
                                   {fail(ErrorKind::outcome_unknown, ""), false, false},
                                   {fail(ErrorKind::cancelled, ""), false, false}};
  for (const auto& [outcome, read_is_resent, write_is_resent] : cases) {
    SCOPED_TRACE(outcome ? outcome->status : static_cast<int>(outcome.error().kind));
    EXPECT_EQ(retry_delay_ms({}, outcome, 0).has_value(), read_is_resent);
    EXPECT_EQ(retry_delay_ms({.repeatable = false}, outcome, 0).has_value(), write_is_resent);
  }
}

TEST(Retry, BacksOffAndHonoursRetryAfter) {
  EXPECT_EQ(retry_delay_ms({}, Response{503}, 0), 100);
  EXPECT_EQ(retry_delay_ms({}, Response{503}, 3), 800);
  EXPECT_EQ(retry_delay_ms({}, Response{503}, 500), 8000);
  EXPECT_EQ(retry_delay_ms({}, Response{429, {{"retry-after", "30"}}}, 0), 30'000);
  EXPECT_EQ(retry_delay_ms({}, Response{429, {{"retry-after", "Friday"}}}, 0), 1000);
}

TEST_F(RequestsTest, RetryingStopsAtAWaitBeyondItsBudget) {
  server->answers = {Response{503}, Response{429, {{"retry-after", "7200"}}}};
  EXPECT_EQ(must(get(with_retries(server, 3'600'000))).status, 429);
}

TEST_F(RequestsTest, AFixedTokenIsSentOnceWithTheWorkspaceId) {
  server->answers = {Response{401}};
  EXPECT_EQ(must(get(signed_in(server, {.workspace_id = "42", .token = "t"}))).status, 401);
  EXPECT_EQ(authorizations(), "Bearer t");
  EXPECT_EQ(server->requests[0].headers["X-Databricks-Workspace-Id"], "42");
}

TEST_F(RequestsTest, AnOAuthTokenIsReusedUntilItExpires) {
  server->answers = {token("a", 0), Response{200}, token("b"), Response{200}, Response{200}};
  const auto http = signed_in(server, oauth);
  for (int i = 0; i < 3; ++i) must(get(http));
  EXPECT_EQ(authorizations(), "Basic aWQ6czM=, Bearer a, Basic aWQ6czM=, Bearer b, Bearer b");
  EXPECT_EQ(server->requests[0].body, "grant_type=client_credentials&scope=all-apis");
}

TEST_F(RequestsTest, ARefusedTokenIsRenewedOnce) {
  server->answers = {token("a"), Response{401}, token("b"), Response{401}};
  EXPECT_EQ(must(get(signed_in(server, oauth))).status, 401);
  EXPECT_TRUE(authorizations().ends_with("Bearer b"));
}

TEST_F(RequestsTest, EntraGetsTheClientInTheForm) {
  oauth.oauth->resource = "r";
  server->answers = {token("a"), Response{200}};
  must(get(signed_in(server, oauth)));
  EXPECT_EQ(server->requests[0].body,
            "client_id=id&client_secret=s3&grant_type=client_credentials&resource=r");
}

TEST_F(RequestsTest, AFailedSignInIsExplainedWithoutTheSecret) {
  server->answers = {Response{401, {}, R"({"error": "s3 is wrong"})"}, Response{503}, token("")};
  const auto http = signed_in(server, oauth);
  EXPECT_TRUE(fails_with(get(http), ErrorKind::denied, "HTTP 401, \"… is wrong\""));
  EXPECT_TRUE(fails_with(get(http), ErrorKind::unavailable));
  EXPECT_TRUE(fails_with(get(http), ErrorKind::denied, "cannot sign in"));
}

TEST(Tokens, ALifeIsReadFromWhicheverMemberHasIt) {
  const auto life = [](const std::string& members) {
    return token_of(must(JsonReader::parse("{" + members + "}")), "token").life_seconds;
  };
  EXPECT_EQ(life(""), 3600);
  EXPECT_EQ(life(R"("expires_in": "90")"), 90);
  EXPECT_LT(life(R"("expires_on": 1700000000.5)"), 0);
  EXPECT_LT(life(R"("expires_in": 90, "expiry": "2020-01-01T00:00:00Z")"), 0);
}

TEST(Tokens, TimesAreReadWithTheirOffsets) {
  EXPECT_EQ(parse_instant("1970-01-02T00:00:01Z"), 86'401'000);
  EXPECT_EQ(parse_instant("1970-01-01T01:30:00.25+01:30"), 250);
  EXPECT_EQ(parse_instant("1970-01-01T00:00:00.123456789-00:01"), 60'123);
  for (const char* text :
       {"", "1970-01-01T00:00:00", "1970-13-01T00:00:00Z", "1970-01-01T0x:00:00Z"})
    EXPECT_EQ(parse_instant(text), std::nullopt) << text;
}

TEST(Tokens, TheCodeChallengeIsThatOfRfc7636) {
  EXPECT_EQ(code_challenge("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"),
            "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM");
}

TEST(Url, KnowsItsOriginAndWhetherItIsExposed) {
  const std::vector<std::tuple<const char*, const char*, bool>> cases = {
      {" Lake.test/a?b=c ", "https://lake.test", false},
      {"lake.test/login?next=https://lake.test/", "https://lake.test", false},
      {"https://lake.test:443", "https://lake.test", false},
      {"http://lake.test:81/", "http://lake.test:81", true},
      {"http://127.0.0.1.lake.test", "http://127.0.0.1.lake.test", true},
      {"http://[::1]:81", "http://[::1]:81", false}};
  for (const auto& [text, origin, exposed] : cases) {
    const Url url = must(parse_url(text));
    EXPECT_EQ(url.origin(), origin);
    EXPECT_EQ(url.is_exposed(), exposed) << text;
  }
  for (const char* text : {"", "ftp://lake.test", "https://ada:pw@lake.test", "a b"}) {
    EXPECT_TRUE(fails_with(parse_url(text), ErrorKind::invalid)) << text;
  }
}

}  // namespace
}  // namespace weir::net
