#include <sys/stat.h>

#include "access/audit.h"
#include "access/secret_fields.h"
#include "access/secrets.h"
#include "base/digest.h"
#include "state/test_database.h"

namespace weir::access {
namespace {

class AccessTest : public state::DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (IsSkipped()) return;
    settings.home = folder().path();
    must(state::migrate(database(), {secret_migrations(), audit_migrations()}));
  }

  Secrets secrets() { return {database(), settings}; }
  std::string key_file() const { return settings.home + "/master.key"; }

  Settings settings;
};

INSTANTIATE_TEST_SUITE_P(On, AccessTest, state::both_databases(), state::database_name);

TEST_P(AccessTest, SecretsAreSetChangedListedAndRemoved) {
  must(secrets().set("lake", {{"host", "h"}, {"token", "old"}}));
  must(secrets().set("Zoo", {{"region", "r"}}));
  must(secrets().set("lake", {{"token", "né\nw"}}));
  EXPECT_EQ(must(secrets().get("lake")), (TextMap{{"host", "h"}, {"token", "né\nw"}}));
  EXPECT_EQ(must(secrets().get("Zoo")), (TextMap{{"region", "r"}}));
  EXPECT_EQ(join(must(secrets().names()), " "), "Zoo lake");
  must(secrets().remove("lake"));
  EXPECT_TRUE(fails_with(secrets().get("lake"), ErrorKind::not_found, "weir secret set lake"));
  EXPECT_TRUE(fails_with(secrets().remove("lake"), ErrorKind::not_found));
}

TEST_P(AccessTest, BadNamesAndValuesAreRefused) {
  EXPECT_TRUE(fails_with(secrets().set("a b", {}), ErrorKind::invalid, "not a valid name"));
  EXPECT_TRUE(fails_with(secrets().set("a", {{"x=y", "1"}}), ErrorKind::invalid, "field's name"));
  EXPECT_TRUE(fails_with(secrets().set("a", {{"x", "\xFF"}}), ErrorKind::invalid, "not UTF-8"));
}

TEST_P(AccessTest, TheDatabaseHoldsNoPlainValueAndTheKeyIsPrivate) {
  must(secrets().set("lake", {{"token", "plain-value"}}));
  const std::string sealed =
      must(database().query("SELECT sealed_fields FROM secrets")).at(0).text(0);
  EXPECT_FALSE((sealed + must(from_base64(sealed))).contains("plain-value"));
  struct stat facts{};
  ASSERT_EQ(::stat(key_file().c_str(), &facts), 0);
  EXPECT_EQ(facts.st_mode & 0777U, 0600U);
}

TEST_P(AccessTest, ACiphertextOpensOnlyUnderItsOwnName) {
  must(secrets().set("lake", {{"token", "t"}}));
  must(database().execute("UPDATE secrets SET name = 'other'"));
  EXPECT_TRUE(fails_with(secrets().get("other"), ErrorKind::invalid, "cannot be decrypted"));
}

TEST_P(AccessTest, AWrongKeyNeitherReadsNorAddsSecrets) {
  must(secrets().set("lake", {{"token", "t"}}));
  settings.master_key = to_base64(std::string(32, 'k'));
  EXPECT_TRUE(fails_with(secrets().get("lake"), ErrorKind::invalid, "cannot be decrypted"));
  EXPECT_TRUE(fails_with(secrets().set("new", {}), ErrorKind::invalid, "cannot be decrypted"));
  settings.master_key = "c2hvcnQ=";
  EXPECT_TRUE(fails_with(secrets().get("lake"), ErrorKind::invalid, "WEIR_MASTER_KEY: the master"));
}

TEST_P(AccessTest, ALostKeyIsReplacedOnlyOnceItsSecretsAreGone) {
  must(secrets().set("lake", {{"token", "t"}}));
  ASSERT_EQ(std::remove(key_file().c_str()), 0);
  EXPECT_TRUE(fails_with(secrets().set("new", {}), ErrorKind::invalid, "is missing"));
  must(secrets().remove("lake"));
  EXPECT_TRUE(secrets().set("new", {}));
}

TEST_P(AccessTest, TheAuditLogIsReadNewestFirstThroughItsFilter) {
  must(record_audit(database(), {.category = "secret", .action = "a"}));
  must(record_audit(database(), {.category = "run", .action = "b"}));
  must(record_audit(database(), {.actor = {"cli", "ada"},
                                 .category = "secret",
                                 .action = "c",
                                 .outcome = Outcome::denied,
                                 .details = {{"fields", "token"}}}));
  const AuditEntry last = must(read_audit(database(), {})).at(0);
  EXPECT_EQ(last.actor.label, "ada");
  EXPECT_EQ(last.outcome, Outcome::denied);
  EXPECT_EQ(last.details, (TextMap{{"fields", "token"}}));
  const auto actions = [&](const AuditFilter& filter) {
    std::string found;
    for (const AuditEntry& entry : must(read_audit(database(), filter))) found += entry.action;
    return found;
  };
  EXPECT_EQ(actions({}), "cba");
  EXPECT_EQ(actions({.equal = {{"category", "secret"}}}), "ca");
  EXPECT_EQ(actions({.before_id = last.id, .limit = 1}), "b");
  EXPECT_EQ(actions({.since_ms = last.time_ms + 3'600'000}), "");
}

TEST(SecretFields, ChangesMergeByMeaning) {
  struct Case {
    TextMap saved;
    TextMap changes;
    TextMap merged;
  };
  const std::vector<Case> cases = {
      {{{"DATABRICKS_HOST", "a"}, {"x", "1"}}, {{"host", "b"}}, {{"host", "b"}, {"x", "1"}}},
      {{{"pat", "t"}}, {{"token", ""}}, {}},
      {{{"token", "t"}}, {{"client-id", "c"}}, {{"client-id", "c"}}},
      {{{"clientId", "c"}, {"clientSecret", "s"}}, {{"token", "t"}}, {{"token", "t"}}},
      {{{"clientId", "c"}}, {{"clientSecret", "s"}}, {{"clientId", "c"}, {"clientSecret", "s"}}},
      {{{"clientId", "c"}}, {{"token", ""}}, {{"clientId", "c"}}},
      {{{"sessionToken", "t"}}, {{"accessKey", "k"}}, {{"accessKey", "k"}}},
      {{}, {{"icebergRestPrefix", ""}}, {{"icebergRestPrefix", ""}}}};
  for (const auto& [saved, changes, merged] : cases)
    EXPECT_EQ(merge_fields(saved, changes), merged);
}

TEST(SecretFields, AStoresAliasesGiveItsUsualNames) {
  EXPECT_EQ(by_usual_names({{"AWS_ACCESS_KEY_ID", "k"}, {"secret_access_key", " s\n"}}),
            (TextMap{{"accessKey", "k"}, {"secretKey", "s"}}));
}

TEST(SecretFields, TheKindOfSignInFollowsFromTheFields) {
  const WorkspaceAccess oauth = must(workspace_access(
      "s", {{"server", "Lake.test/browse?o=42"}, {"clientId", "c"}, {"clientSecret", "s"}}));
  EXPECT_EQ(oauth.workspace_id, "42");
  EXPECT_EQ(oauth.oauth.value().token_url, "https://lake.test/oidc/v1/token");
  const WorkspaceAccess entra = must(workspace_access("s", {{"host", "lake.test"},
                                                            {"ARM_CLIENT_ID", "c"},
                                                            {"ARM_CLIENT_SECRET", "s"},
                                                            {"tenantId", "t"}}));
  EXPECT_EQ(entra.oauth.value().token_url, "https://login.microsoftonline.com/t/oauth2/token");
  EXPECT_FALSE(must(workspace_access("s", {{"host", "lake.test"}, {"pat", "t"}})).oauth);
  EXPECT_TRUE(fails_with(workspace_access("s", {{"host", "lake.test"}, {"clientId", "c"}}),
                         ErrorKind::invalid, "has no clientSecret"));
}

TEST(SecretFields, AdviceNamesExposedCredentialsAndMisspeltFields) {
  const auto advice = [](const TextMap& fields) { return join(advise_on_fields(fields), " "); };
  EXPECT_TRUE(advice({{"host", "http://lake.test"}, {"token", "t"}}).contains("unencrypted"));
  EXPECT_TRUE(advice({{"tokne", "t"}}).contains("Did you mean \"token\"?"));
  EXPECT_EQ(advice({{"host", "http://127.0.0.1:8080"}, {"token", "t"}, {"colour", "red"}}), "");
}

}  // namespace
}  // namespace weir::access
