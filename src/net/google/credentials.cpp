#include "net/google/credentials.h"

#include <openssl/evp.h>
#include <openssl/pem.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/wording.h"

namespace weir::net {
namespace {

constexpr const char* cloud_scope = "https://www.googleapis.com/auth/cloud-platform";
constexpr const char* usual_token_url = "https://oauth2.googleapis.com/token";

Result<std::string> rs256_signature(const std::string& pem, std::string_view text) {
  const std::unique_ptr<BIO, int (*)(BIO*)> source(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const auto no_password = [](char*, int, int, void*) { return 0; };
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(
      PEM_read_bio_PrivateKey(source.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> signer(EVP_MD_CTX_new(),
                                                                  EVP_MD_CTX_free);
  std::string signature(key ? static_cast<size_t>(EVP_PKEY_get_size(key.get())) : 0, '\0');
  size_t size = signature.size();
  if (!key || EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.begin()), text.size()) != 1) {
    return fail(ErrorKind::invalid, "the service account's private_key cannot be read",
                "Use the key file as Google made it.");
  }
  signature.resize(size);
  return signature;
}

/// Trades a JWT that the account's key has signed for the token that its one `claim` asks for.
Result<Token> service_account_token(Http& http, const JsonReader& key, const char* claim,
                                    const std::string& value, const char* answer,
                                    const Cancellation& cancellation) {
  const std::string url = key["token_uri"].text_or(usual_token_url);
  const int64_t now = now_ms() / 1000;
  const Json header = {
      {"alg", "RS256"}, {"typ", "JWT"}, {"kid", key["private_key_id"].text_or("")}};
  const Json claims = {{"iss", key["client_email"].text()},
                       {"aud", usual_token_url},
                       {"iat", now},
                       {"exp", now + 3600},
                       {claim, value}};
  const std::string pem = key["private_key"].text();
  WEIR_TRY(within("the service account's key", key.finish()));
  std::string jwt = to_base64_url(to_text(header)) + "." + to_base64_url(to_text(claims));
  jwt += "." + to_base64_url(WEIR_TRY(rs256_signature(pem, jwt)));
  TokenCall call = TokenCall::of_form(
      url, {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"}, {"assertion", jwt}},
      "Check that the service account and its key still exist, and this machine's clock.");
  call.key = answer;
  return call.send(http, cancellation);
}

Result<Token> impersonate(Http& http, const Token& caller, const std::string& url, const Json& body,
                          const char* answer, const Cancellation& cancellation) {
  TokenCall call{.request = {.method = "POST", .url = url, .headers = caller.headers},
                 .fix = "Give the caller the role Service Account Token Creator on that account.",
                 .key = answer};
  call.request.headers["Authorization"] = "Bearer " + caller.value;
  call.request.headers["Content-Type"] = "application/json";
  call.request.body = to_text(body);
  return call.send(http, cancellation);
}

Json cloud_scopes() { return {{"scope", Json::array({cloud_scope})}}; }

/// The token of another identity provider, which workload identity federation starts from.
Result<std::string> subject_token(Http& http, const JsonReader& source,
                                  const Cancellation& cancellation) {
  std::string text;
  if (source["file"].present()) {
    text = WEIR_TRY(read_file(source["file"].text()));
  } else if (source["url"].present() && !source["environment_id"].present()) {
    Response response = WEIR_TRY(http.send(
        {.url = source["url"].text(), .headers = source["headers"].text_map()}, cancellation));
    if (!response.ok())
      return fail(ErrorKind::denied, fmt("credential_source.url gave HTTP {}", response.status));
    text = std::move(response.body);
  } else {
    return fail(ErrorKind::unsupported,
                "Weir reads a Google external account's token only from a file or a URL",
                "Use such a credential_source, or a service account's key.");
  }
  if (source["format"]["type"].text_or("text") != "json") return std::string(trim(text));
  const JsonReader in = WEIR_TRY(JsonReader::parse(text));
  return in.finish(in[source["format"]["subject_token_field_name"].text()].text());
}

Result<Token> token_by_type(Http& http, const JsonReader& key, const Cancellation& cancellation) {
  const std::string type = key["type"].text_or("");
  if (type == "service_account")
    return service_account_token(http, key, "scope", cloud_scope, "access_token", cancellation);
  if (type == "authorized_user") {
    return TokenCall::of_form(key["token_uri"].text_or(usual_token_url),
                              {{"grant_type", "refresh_token"},
                               {"client_id", key["client_id"].text_or("")},
                               {"client_secret", key["client_secret"].text_or("")},
                               {"refresh_token", key["refresh_token"].text_or("")}},
                              "Run `gcloud auth application-default login` again.")
        .send(http, cancellation);
  }
  if (type == "impersonated_service_account")
    return token_by_type(http, key["source_credentials"], cancellation);
  if (type != "external_account") {
    return fail(ErrorKind::unsupported,
                fmt("Weir cannot use Google credentials of the type {}", in_quotes(type)),
                "Use a service account's key, gcloud's login or an external account.");
  }
  const std::string subject = WEIR_TRY(subject_token(http, key["credential_source"], cancellation));
  const std::string project = key["workforce_pool_user_project"].text_or("");
  return TokenCall::of_form(
             key["token_url"].text_or("https://sts.googleapis.com/v1/token"),
             {{"grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"},
              {"audience", key["audience"].text_or("")},
              {"scope", cloud_scope},
              {"requested_token_type", "urn:ietf:params:oauth:token-type:access_token"},
              {"subject_token", subject},
              {"subject_token_type", key["subject_token_type"].text_or("")},
              {"options", project.empty() ? "" : to_text({{"userProject", project}})}},
             "Check the workload identity pool's provider and its conditions.")
      .send(http, cancellation);
}

Result<Token> token_by_file(Http& http, const std::string& text, const Cancellation& cancellation) {
  const JsonReader key = WEIR_TRY(within("the Google credentials", JsonReader::parse(text)));
  Token token = WEIR_TRY(token_by_type(http, key, cancellation));
  if (const auto url = key["service_account_impersonation_url"].maybe_text())
    token = WEIR_TRY(impersonate(http, token, *url, cloud_scopes(), "accessToken", cancellation));
  if (const auto project = key["quota_project_id"].maybe_text())
    token.headers["X-Goog-User-Project"] = *project;
  return token;
}

Result<Token> token_from_metadata_server(const Cancellation& cancellation) {
  const Error none{ErrorKind::denied, "there are no Google credentials",
                   "Name a secret with googleCredentials, set GOOGLE_APPLICATION_CREDENTIALS, or "
                   "run `gcloud auth application-default login`."};
  if (equal_ignoring_case(environment_variable("NO_GCE_CHECK").value_or(""), "true"))
    return fail(none);
  const TokenCall call{
      .request = {.url = fmt("http://{}/computeMetadata/v1/instance/service-accounts/default/token",
                             environment_variable("GCE_METADATA_HOST")
                                 .value_or("metadata.google.internal")),
                  .headers = {{"Metadata-Flavor", "Google"}},
                  .time_limit_ms = 10'000,
                  .check_address = [](const std::string&) { return Status(); }},  // No proxy.
      .fix = "Attach a service account to this machine."};
  // Not retried, since on any other machine there is nothing to wait for.
  const auto response = make_http()->send(call.request, cancellation);
  WEIR_TRY(cancellation.check());
  return response ? call.read(*response) : fail(none);
}

}  // namespace

Status check_google_key(const std::string& key) {
  const auto in = JsonReader::parse(key);
  const std::string type = in ? (*in)["type"].text_or("") : "";
  if (type == "service_account" || type == "authorized_user") return {};
  return fail(ErrorKind::invalid, "googleCredentials is not a service account's key",
              "Give the key file's content, as googleCredentials=@FILE. For an external account, "
              "set GOOGLE_APPLICATION_CREDENTIALS and name no secret.");
}

Result<Token> google_access_token(Http& http, const std::string& key,
                                  const Cancellation& cancellation) {
  if (!key.empty()) {
    WEIR_TRY(check_google_key(key));
    return token_by_file(http, key, cancellation);
  }
  if (const auto path = environment_variable("GOOGLE_APPLICATION_CREDENTIALS")) {
    const auto text = read_file(*path);
    // Not `not_found`, which a store's caller would take for a missing object.
    if (!text)
      return fail(ErrorKind::denied, "GOOGLE_APPLICATION_CREDENTIALS: " + text.error().message);
    return token_by_file(http, *text, cancellation);
  }
  const std::string folder =
      environment_variable("CLOUDSDK_CONFIG")
          .value_or(environment_variable("HOME").value_or("") + "/.config/gcloud");
  if (const auto login = read_file(folder + "/application_default_credentials.json"))
    return token_by_file(http, *login, cancellation);
  return token_from_metadata_server(cancellation);
}

Result<Token> google_id_token(Http& http, const std::string& key, const std::string& audience,
                              const Cancellation& cancellation) {
  WEIR_TRY(check_google_key(key));
  return service_account_token(http, WEIR_TRY(JsonReader::parse(key)), "target_audience", audience,
                               "id_token", cancellation);
}

Result<Token> impersonated_google_token(Http& http, const Token& caller, const std::string& account,
                                        const std::string& audience,
                                        const Cancellation& cancellation) {
  const std::string root = environment_variable("CLOUDSDK_API_ENDPOINT_OVERRIDES_IAMCREDENTIALS")
                               .value_or("https://iamcredentials.googleapis.com");
  const std::string url = fmt("{}/v1/projects/-/serviceAccounts/{}:", without_trailing(root, '/'),
                              percent_encode(account, "-._@"));
  if (audience.empty()) {
    return impersonate(http, caller, url + "generateAccessToken", cloud_scopes(), "accessToken",
                       cancellation);
  }
  return impersonate(http, caller, url + "generateIdToken",
                     {{"audience", audience}, {"includeEmail", true}}, "token", cancellation);
}

}  // namespace weir::net
