#include "api/dispatch.h"

#include <set>

#include "base/json.h"
#include "state/test_database.h"

namespace weir::api {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct SavedNote {
  std::string pipeline;
  WEIR_RECORD("", pipeline);
};

/// Saves a note, and then fails or throws if its text says so.
Result<SavedNote> save_note(const Call& call) {
  const std::string text = call.input["pipeline"].text();
  WEIR_TRY(call.context.database.execute("INSERT INTO notes VALUES ($1)", {text}));
  if (text == "fail") return fail(ErrorKind::invalid, "asked to fail");
  if (text == "throw") throw std::runtime_error("asked to throw");
  return SavedNote{text};
}

class DispatchTest : public state::DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (IsSkipped()) return;
    must(state::migrate(
        database(), {access::audit_migrations(), {"notes", {"CREATE TABLE notes (note TEXT)"}}}));
  }

  Reply call(const std::string& input, const std::vector<std::string>& capabilities = {"*:*"}) {
    const Settings settings;
    pipeline::Observer observer;
    const pipeline::Context context{
        settings, database(), "install", {"cli", "ada"}, Cancellation::never(), observer};
    return dispatch(operation, context, {must(access::Grants::parse(capabilities))},
                    must(parse_json(input)));
  }

  static ErrorKind kind_of(const Reply& reply) { return reply.failure.value_or(Error{}).kind; }
  size_t notes() { return must(database().query("SELECT note FROM notes")).size(); }
  std::vector<access::AuditEntry> audit() { return must(access::read_audit(database(), {})); }

  Operation operation{
      .command = "pipeline note",
      .parameters = {{"pipeline", ParameterKind::text, "NAME", "", true},
                     {"limit", ParameterKind::integer, "--limit N"},
                     {"loud", ParameterKind::flag, "--loud"},
                     {"colour", ParameterKind::text, "--colour C", "", false, {"red", "blue"}}},
      .effect = Effect::saves,
      .capability = "pipeline:update",
      .handler = save_note,
      .audit = "pipeline/note"};
};

INSTANTIATE_TEST_SUITE_P(On, DispatchTest, state::both_databases(), state::database_name);

TEST_P(DispatchTest, ACapabilityOrItsWildcardAllowsACall) {
  for (const char* capability : {"pipeline:update", "pipeline:*", "*:*"})
    EXPECT_FALSE(call(R"({"pipeline": "a"})", {"job:read", capability}).failure) << capability;
  EXPECT_EQ(notes(), 3);
}

TEST_P(DispatchTest, ACallWithoutTheCapabilityIsDeniedAndAudited) {
  const Reply reply = call(R"({"pipeline": "a"})", {"pipeline:read", "secret:*"});
  EXPECT_EQ(kind_of(reply), ErrorKind::denied);
  EXPECT_EQ(notes(), 0);
  EXPECT_EQ(audit().at(0).outcome, access::Outcome::denied);
  EXPECT_EQ(audit().at(0).resource_name, "a");
}

TEST_P(DispatchTest, WrongInputNeverReachesTheHandler) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{}", "pipeline"},
      {"[]", ""},
      {R"({"pipeline": ["a"]})", "pipeline"},
      {R"({"pipeline": "a", "limit": -1})", "limit: cannot be negative"},
      {R"({"pipeline": "a", "limit": "many"})", "limit"},
      {R"({"pipeline": "a", "loud": "very"})", "loud"},
      {R"({"pipeline": "a", "colour": "green"})", "red or blue"},
      {R"({"pipeline": "a", "limt": 1})", R"(Did you mean "limit")"},
  };
  for (const auto& [input, words] : cases) {
    const Reply reply = call(input);
    EXPECT_EQ(kind_of(reply), ErrorKind::usage) << input;
    EXPECT_THAT(reply.body->value("error", ""), HasSubstr(words));
  }
  EXPECT_EQ(notes(), 0);
}

TEST_P(DispatchTest, AFailedSaveIsUndoneAndStillAudited) {
  EXPECT_EQ(kind_of(call(R"({"pipeline": "fail"})")), ErrorKind::invalid);
  EXPECT_EQ(kind_of(call(R"({"pipeline": "throw"})")), ErrorKind::internal);
  EXPECT_EQ(notes(), 0);
  ASSERT_EQ(audit().size(), 2);
  EXPECT_EQ(audit().at(1).outcome, access::Outcome::failure);
  EXPECT_EQ(audit().at(1).actor.label, "ada");
}

TEST_P(DispatchTest, ASaveThatCannotBeAuditedIsUndone) {
  must(database().execute("DROP TABLE audit_log"));
  EXPECT_TRUE(call(R"({"pipeline": "a"})").failure);
  EXPECT_EQ(notes(), 0);
}

TEST_P(DispatchTest, AReadIsNotAudited) {
  operation.effect = Effect::reads;
  operation.audit = "";
  EXPECT_FALSE(call(R"({"pipeline": "a"})").failure);
  EXPECT_THAT(audit(), IsEmpty());
}

TEST(Operations, EachIsCompleteAndHasItsOwnCommandRouteAndTool) {
  std::set<std::string> seen;
  for (const Operation& operation : operations()) {
    SCOPED_TRACE(operation.name());
    for (const std::string& name : {operation.command, operation.route, operation.tool})
      EXPECT_TRUE(name.empty() || seen.insert(name).second) << name;
    EXPECT_TRUE(operation.effect == Effect::reads || operation.audit.contains('/'));
    EXPECT_NE(operation.summary, "");
    EXPECT_NE(operation.handler.run, nullptr);
    for (const Parameter& parameter : operation.parameters) {
      EXPECT_TRUE(seen.insert(fmt("{}: {}", operation.name(), parameter.name)).second);
      EXPECT_NE(parameter.help, "");
    }
  }
}

}  // namespace
}  // namespace weir::api
