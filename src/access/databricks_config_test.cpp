#include "access/databricks_config.h"

#include "access/secret_exposure.h"
#include "access/secret_fields.h"
#include "base/text.h"
#include "testing/matchers.h"

namespace weir::access {
namespace {

Machine machine_with(TextMap variables, const std::string& profiles = "") {
  variables["HOME"] = "/home/ada";
  return {[=](const std::string& name) {
            return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
          },
          [=](const std::string& path) -> Result<std::string> {
            if (path == "/home/ada/.databrickscfg" && !profiles.empty()) return profiles;
            return fail(ErrorKind::not_found, "no " + path);
          }};
}

std::string order_on(const Machine& machine, const std::string& type = "default") {
  const auto order =
      sign_in_order(must(with_machine_config({{"authType", type}}, machine)), machine);
  return order ? join(*order, " ") : order.error().describe();
}

TEST(DatabricksConfig, AFieldBeatsAVariableWhichBeatsTheProfile) {
  const Machine machine =
      machine_with({{"DATABRICKS_TOKEN", "variable"}, {"DATABRICKS_WAREHOUSE_ID", "variable"}},
                   "[p]\nhost = profile\ntoken = profile\nscopes = sql, files\n");
  TextMap fields = must(with_machine_config(
      {{"authType", "default"}, {"configProfile", "p"}, {"warehouse", "field"}}, machine));
  EXPECT_EQ(join({fields["warehouse"], fields["token"], fields["host"], fields["scope"]}, "/"),
            "field/variable/profile/sql files");
}

TEST(DatabricksConfig, TheDefaultProfileServesOnlyWhereNothingElseIsSet) {
  const std::string profiles = "[DEFAULT]\nhost=a\ntoken=t\n[p]\nhost=b\n";
  const auto resolved = [](const Machine& machine) {
    TextMap fields = must(with_machine_config({{"authType", "default"}}, machine));
    return fields["host"] + "/" + fields["token"];
  };
  EXPECT_EQ(resolved(machine_with({}, profiles)), "a/t");
  EXPECT_EQ(resolved(machine_with({}, profiles + "[__settings__]\ndefault_profile=p")), "b/");
  EXPECT_EQ(resolved(machine_with({{"DATABRICKS_HOST", "c"}}, profiles)), "c/");
  EXPECT_EQ(resolved(machine_with({})), "/");
}

TEST(DatabricksConfig, TheBrowserAndAManagedIdentityAreTriedOnlyWhenAskedFor) {
  EXPECT_EQ(order_on(machine_with({})), "databricks-cli");
  EXPECT_EQ(order_on(machine_with({}), "external-browser"), "external-browser");
  EXPECT_EQ(order_on(machine_with({{"DATABRICKS_HOST", "adb-1.azuredatabricks.net"}})),
            "azure-cli databricks-cli");
  EXPECT_EQ(order_on(machine_with({{"ARM_USE_MSI", "true"}})), "azure-msi databricks-cli");
  EXPECT_EQ(order_on(machine_with({{"ARM_USE_MSI", "false"}})), "databricks-cli");
}

TEST(DatabricksConfig, AnUnclearChoiceIsRefused) {
  const Machine both = machine_with({{"DATABRICKS_TOKEN", "t"}, {"ARM_CLIENT_ID", "c"}});
  EXPECT_TRUE(order_on(both).contains("several ways to sign in: azure and pat"));
  EXPECT_EQ(order_on(both, "pat"), "pat");
  EXPECT_TRUE(order_on(both, "oauth-m2m").contains("lacks clientId and clientSecret"));
  EXPECT_TRUE(order_on(both, "azure-cl").contains("Did you mean \"azure-cli\"?"));
}

TEST(DatabricksConfig, AProfileWithoutCredentialsIsReferredTo) {
  const Machine machine = machine_with({}, "[p]\nhost=h\ntoken=t\nauth_type=databricks-cli\n");
  EXPECT_EQ(must(profile_fields("p", machine)),
            (TextMap{{"host", "h"}, {"authType", "databricks-cli"}, {"configProfile", "p"}}));
}

TEST(DatabricksConfig, AnIdKeepsTheAuthTypeAndACredentialReplacesIt) {
  const TextMap saved = {{"authType", "github-oidc"}};
  EXPECT_TRUE(merge_fields(saved, {{"clientId", "c"}}).contains("authType"));
  EXPECT_FALSE(merge_fields(saved, {{"token", "t"}}).contains("authType"));
}

TEST(DatabricksConfig, ACallerOfTheApiCannotLendASecretTheMachinesIdentity) {
  const auto is_refused = [](const TextMap& saved, const TextMap& changes) {
    return static_cast<bool>(
        fails_with(check_redirection(saved, changes), ErrorKind::denied, "its machine"));
  };
  EXPECT_TRUE(is_refused({}, {{"host", "h"}, {"DATABRICKS_AUTH_TYPE", " azure-msi"}}));
  EXPECT_TRUE(is_refused({{"authType", "default"}}, {{"host", "h"}}));
  EXPECT_TRUE(is_refused({{"signingName", "glue"}, {"accessKey", "k"}}, {{"accessKey", ""}}));
  EXPECT_FALSE(is_refused({{"authType", "default"}}, {{"host", "h"}, {"token", "t"}}));
  EXPECT_FALSE(is_refused({}, {{"authType", "basic"}}));
}

}  // namespace
}  // namespace weir::access
