#include "databricks/token_sources.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/assert.h"
#include "base/file.h"
#include "base/process/process.h"
#include "base/text.h"
#include "base/wording.h"
#include "net/azure/identity.h"
#include "net/google/credentials.h"
#include "net/url.h"

namespace weir::databricks {
namespace {

using net::Token;
using net::TokenCall;

std::string variable(const std::string& name) { return environment_variable(name).value_or(""); }

/// The token that a tool prints as JSON. It gets all of this process's variables.
Result<Token> token_of_tool(std::vector<std::string> arguments, std::string_view key,
                            std::string fix, const Cancellation& cancellation) {
  Command command{.arguments = std::move(arguments), .time_limit_ms = 120'000};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos)
      command.environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  const auto exit = run_process(command, cancellation);
  WEIR_TRY(cancellation.check());
  const std::string what = "cannot sign in with " + command.arguments.front();
  if (!exit) return fail(ErrorKind::denied, what + ": " + exit.error().message, std::move(fix));
  const std::string& output = exit->log;
  const size_t start = std::min(output.find('{'), output.size());  // Warnings may come first.
  if (!exit->check(what)) {
    return fail(ErrorKind::denied, fmt("{}: {}", what, in_quotes(trim(output.substr(0, start)))),
                std::move(fix));
  }
  const auto answer = JsonReader::parse(output.substr(start, output.rfind('}') + 1 - start));
  Token token = answer ? net::token_of(*answer, key) : Token();
  if (token.value.empty()) return fail(ErrorKind::denied, what + ": it gave no token", fix);
  token.life_seconds = std::min<int64_t>(token.life_seconds, 300);  // It has a cache of its own.
  return token;
}

/// One attempt to get a token. Its public functions are the ways to sign in.
class SignIn {
 public:
  SignIn(net::Http& http, const WorkspaceAccess& access, const Cancellation& cancellation)
      : http_(http), access_(access), fields_(access.fields), cancellation_(cancellation) {}

  Result<Token> metadata_service() {
    return TokenCall{{.url = fields_["metadataServiceUrl"],
                      .headers = {{"X-Databricks-Metadata-Version", "1"},
                                  {"X-Databricks-Host", access_.base_url}},
                      .check_address = [](const std::string&) { return Status(); }},  // No proxy.
                     "Check DATABRICKS_METADATA_SERVICE_URL."}
        .send(http_, cancellation_);
  }

  Result<Token> env_oidc() {
    return exchange(variable(field_or("oidcTokenEnv", "DATABRICKS_OIDC_TOKEN")), endpoints());
  }

  Result<Token> file_oidc() {
    const auto text = read_file(fields_["oidcTokenFilepath"]);
    if (!text) return fail(ErrorKind::denied, "cannot sign in: " + text.error().message);
    return exchange(std::string(trim(*text)), endpoints());
  }

  Result<Token> github_oidc() {
    const OAuthEndpoints server = endpoints();
    return exchange(WEIR_TRY(github_id_token(server.audience)), server);
  }

  Result<Token> azure_devops_oidc() {
    const TokenCall call{
        {.method = "POST",
         .url =
             fmt("{}{}/_apis/distributedtask/hubs/{}/plans/{}/jobs/{}/oidctoken?{}",
                 variable("SYSTEM_TEAMFOUNDATIONCOLLECTIONURI"), variable("SYSTEM_TEAMPROJECTID"),
                 variable("SYSTEM_HOSTTYPE"), variable("SYSTEM_PLANID"), variable("SYSTEM_JOBID"),
                 "api-version=7.2-preview.1"),
         .headers = {{"Authorization", "Bearer " + variable("SYSTEM_ACCESSTOKEN")},
                     {"Content-Type", "application/json"}}},
        "Pass System.AccessToken to the step as SYSTEM_ACCESSTOKEN.",
        "oidcToken"};
    return exchange(WEIR_TRY(call.send(http_, cancellation_)).value, endpoints());
  }

  Result<Token> azure_client_secret() {
    return entra({{"client_secret", fields_["azureClientSecret"]}});
  }

  Result<Token> github_oidc_azure() {
    return entra(
        {{"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
         {"client_assertion", WEIR_TRY(github_id_token("api://AzureADTokenExchange"))}});
  }

  Result<Token> azure_msi() {
    return for_azure([&](const std::string& resource) {
      return net::managed_identity_token(fields_["azureClientId"], resource);
    });
  }

  Result<Token> azure_cli() {
    const std::string directory = tenant().value_or("");
    return for_azure([&](const std::string& resource) {
      const auto ask = [&](const std::vector<std::string>& more) {
        std::vector<std::string> command = {
            "az", "account", "get-access-token", "--resource", resource, "--output", "json"};
        command.append_range(more);
        return token_of_tool(command, "accessToken", "Run `az login`.", cancellation_);
      };
      // A CLI that is signed in with a managed identity refuses to be told a tenant.
      auto token = directory.empty() ? ask({}) : ask({"--tenant", directory});
      return token || directory.empty() ? token : ask({});
    });
  }

  Result<Token> external_browser() { return browser_token(http_, access_, cancellation_); }

  Result<Token> databricks_cli() {
    const auto ask = [&](const std::string& flag, const std::string& value) {
      return token_of_tool(
          {field_or("databricksCliPath", "databricks"), "auth", "token", flag, value},
          "access_token", fmt("Run `databricks auth login --host {}`.", access_.base_url),
          cancellation_);
    };
    return fields_["configProfile"].empty() ? ask("--host", access_.base_url)
                                            : ask("--profile", fields_["configProfile"]);
  }

  Result<Token> google_credentials() {
    const std::string& key = fields_["googleCredentials"];
    return for_google(WEIR_TRY(net::google_id_token(http_, key, access_.base_url, cancellation_)),
                      net::google_access_token(http_, key, cancellation_));
  }

  Result<Token> google_id() {
    const Token caller = WEIR_TRY(net::google_access_token(http_, "", cancellation_));
    const auto token_for = [&](const std::string& audience) {
      return net::impersonated_google_token(http_, caller, fields_["googleServiceAccount"],
                                            audience, cancellation_);
    };
    const Token identity = WEIR_TRY(token_for(access_.base_url));
    return for_google(identity, token_for(""));
  }

 private:
  std::string field_or(const std::string& name, const std::string& fallback) {
    return fields_[name].empty() ? fallback : fields_[name];
  }

  OAuthEndpoints endpoints() const { return discover_endpoints(http_, access_, cancellation_); }

  /// Trades another provider's ID token for one of Databricks.
  Result<Token> exchange(const std::string& id_token, const OAuthEndpoints& server) {
    return TokenCall::of_form(
               server.token,
               {{"grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"},
                {"subject_token_type", "urn:ietf:params:oauth:token-type:jwt"},
                {"subject_token", id_token},
                {"client_id", fields_["clientId"]},
                {"scope", field_or("scope", "all-apis")}},
               "Check that a federation policy in Databricks admits the token's issuer, subject "
               "and audience, and that clientId names its service principal.")
        .send(http_, cancellation_);
  }

  Result<std::string> github_id_token(const std::string& audience) {
    const TokenCall call{
        {.url = fmt("{}&audience={}", variable("ACTIONS_ID_TOKEN_REQUEST_URL"),
                    percent_encode(audience)),
         .headers = {{"Authorization", "Bearer " + variable("ACTIONS_ID_TOKEN_REQUEST_TOKEN")}}},
        "Give the job the permission id-token: write.",
        "value"};
    return WEIR_TRY(call.send(http_, cancellation_)).value;
  }

  /// The secret's, or else the one that the workspace sends browsers to.
  Result<std::string> tenant() {
    if (!fields_["azureTenantId"].empty()) return fields_["azureTenantId"];
    net::Response response =
        WEIR_TRY(http_.send({.url = access_.base_url + "/aad/auth"}, cancellation_));
    const std::vector<std::string> path =
        split(net::parse_url(response.headers["location"]).value_or(net::Url()).path, '/');
    if (response.status / 100 == 3 && path.size() > 2) return path[1];
    return fail(ErrorKind::denied, "cannot sign in: the workspace does not name its Entra tenant",
                "Set azureTenantId.");
  }

  Result<Token> entra(TextMap form) {
    const std::string authority =
        field_or("azureAuthority", azure_cloud_of(access_.base_url).authority);
    const std::string url = fmt("{}/{}/oauth2/token", without_trailing(authority, '/'),
                                percent_encode(WEIR_TRY(tenant())));
    form.insert({{"grant_type", "client_credentials"}, {"client_id", fields_["azureClientId"]}});
    return for_azure([&](const std::string& resource) {
      form["resource"] = resource;
      return TokenCall::of_form(url, form, "Check azureTenantId, azureClientId and its credential.")
          .send(http_, cancellation_);
    });
  }

  /// An identity that is not yet in the workspace is let in by its role on the workspace's
  /// resource, which takes a second token.
  Result<Token> for_azure(const std::function<Result<Token>(const std::string&)>& token_for) {
    Token token = WEIR_TRY(token_for(azure_databricks_resource));
    if (fields_["azureWorkspaceResourceId"].empty()) return token;
    const Token management = WEIR_TRY(token_for(azure_cloud_of(access_.base_url).management));
    token.headers = {
        {"X-Databricks-Azure-Workspace-Resource-Id", fields_["azureWorkspaceResourceId"]},
        {"X-Databricks-Azure-SP-Management-Token", management.value}};
    token.life_seconds = std::min(token.life_seconds, management.life_seconds);
    return token;
  }

  /// Only a few of a workspace's calls want the access token, so it may be missing.
  static Token for_google(Token identity, const Result<Token>& access) {
    if (access) identity.headers["X-Databricks-GCP-SA-Access-Token"] = access->value;
    return identity;
  }

  net::Http& http_;
  const WorkspaceAccess& access_;
  TextMap fields_;
  const Cancellation& cancellation_;
};

struct SignInMethod {
  std::string_view name;
  Result<Token> (SignIn::*token)();
  bool may_be_absent = false;  // Only trying tells whether it is set up, so the next gets a turn.
};

constexpr std::array<SignInMethod, 13> sign_in_methods = {
    {{"metadata-service", &SignIn::metadata_service},
     {"env-oidc", &SignIn::env_oidc},
     {"file-oidc", &SignIn::file_oidc},
     {"github-oidc", &SignIn::github_oidc},
     {"azure-client-secret", &SignIn::azure_client_secret},
     {"github-oidc-azure", &SignIn::github_oidc_azure},
     {"azure-msi", &SignIn::azure_msi},
     {"azure-cli", &SignIn::azure_cli, true},
     {"azure-devops-oidc", &SignIn::azure_devops_oidc},
     {"external-browser", &SignIn::external_browser},
     {"databricks-cli", &SignIn::databricks_cli, true},
     {"google-credentials", &SignIn::google_credentials},
     {"google-id", &SignIn::google_id}}};

}  // namespace

OAuthEndpoints discover_endpoints(net::Http& http, const WorkspaceAccess& access,
                                  const Cancellation& cancellation) {
  // Credentials go there, so only an encrypted answer may name another host.
  const auto is_trusted = [&](const std::string& url) {
    return url.starts_with(access.base_url + "/") ||
           (access.base_url.starts_with("https://") && url.starts_with("https://"));
  };
  const auto fetch = [&](const std::string& url) {
    const auto response =
        is_trusted(url) ? http.send({.url = url}, cancellation) : net::Response{404};
    const auto body = JsonReader::parse(response && response->ok() ? response->body : "");
    return body ? *body : *JsonReader::parse("{}");
  };
  const auto given_or = [&](const char* name, const std::string& fallback) {
    const auto field = access.fields.find(name);
    return field == access.fields.end() || field->second.empty() ? fallback : field->second;
  };
  const JsonReader host = fetch(access.base_url + "/.well-known/databricks-config");
  const std::string account = given_or("accountId", host["account_id"].text_or(""));
  const std::string root = replace_all(host["oidc_endpoint"].text_or(""), "{account_id}", account);
  const JsonReader server =
      fetch(given_or("discoveryUrl", fmt("{}/.well-known/oauth-authorization-server",
                                         without_trailing(root, '/'))));
  const auto announced = [&](const char* name, const char* usual) {
    const std::string url = server[name].text_or("");
    return is_trusted(url) ? url : access.base_url + usual;
  };
  const std::string token =
      given_or("tokenEndpoint", announced("token_endpoint", "/oidc/v1/token"));
  const bool is_of_account = !account.empty() && !host["workspace_id"].present();
  return {token, announced("authorization_endpoint", "/oidc/v1/authorize"),
          given_or("tokenAudience", is_of_account ? account : token)};
}

net::TokenSource token_source(std::shared_ptr<net::Http> http, WorkspaceAccess access) {
  WEIR_ASSERT(!access.sign_ins.empty());
  return [http = std::move(http),
          access = std::move(access)](const Cancellation& cancellation) mutable -> Result<Token> {
    Result<Token> token;
    for (const std::string& name : std::vector(access.sign_ins)) {
      const auto* method = std::ranges::find(sign_in_methods, name, &SignInMethod::name);
      WEIR_ASSERT(method != sign_in_methods.end());
      token = (SignIn(*http, access, cancellation).*method->token)();
      if (token) access.sign_ins = {name};  // A renewal must not change whose token it is.
      if (token || !method->may_be_absent || token.error().kind != ErrorKind::denied) break;
    }
    return token;
  };
}

}  // namespace weir::databricks
