#include "net/sign_in.h"

#include "base/digest.h"
#include "base/text.h"
#include "net/aws/signing.h"

namespace weir::net {
namespace {

/// How a client proves who it is.
enum class Proof { header, form };

/// Servers disagree on whether the header's credentials are form-encoded. Some take only the
/// header, and some only the form.
std::vector<Proof> proofs_to_try(const OAuthClient& client) {
  if (!client.resource.empty()) return {Proof::form};
  if (percent_encode(client.id + client.secret) != client.id + client.secret)
    return {Proof::form, Proof::header};
  const bool is_databricks = client.token_url.contains("/oidc/");
  return is_databricks ? std::vector{Proof::header} : std::vector{Proof::header, Proof::form};
}

bool refuses_client(const Response& response) {
  return !response.ok() && (response.body.contains("invalid_client") ||
                            response.body.contains("unauthorized_client") ||
                            response.body.contains("invalid_request"));
}

Result<Token> client_token(Http& http, const OAuthClient& client,
                           const Cancellation& cancellation) {
  TokenCall call;
  Response response;
  for (const Proof proof : proofs_to_try(client)) {
    const bool in_form = proof == Proof::form;
    call = TokenCall::of_form(client.token_url,
                              {{"grant_type", "client_credentials"},
                               {"scope", client.resource.empty() ? client.scope : ""},
                               {"resource", client.resource},
                               {"client_id", in_form ? client.id : ""},
                               {"client_secret", in_form ? client.secret : ""}},
                              "Check the secret's host, clientId and clientSecret.");
    call.hidden = {client.secret};
    if (!in_form)
      call.request.headers["Authorization"] = "Basic " + to_base64(client.id + ":" + client.secret);
    response = WEIR_TRY(http.send(call.request, cancellation));
    if (!refuses_client(response)) break;
  }
  return call.read(response);
}

}  // namespace

std::shared_ptr<Http> signed_in(std::shared_ptr<Http> http, WorkspaceAccess access,
                                TokenSource source) {
  if (!access.fields["signingName"].empty())
    return signed_for_aws(std::move(http), std::move(access.fields));
  TextMap headers;
  if (!access.workspace_id.empty()) headers["X-Databricks-Workspace-Id"] = access.workspace_id;
  if (!source) {
    source = [http, access](const Cancellation& cancellation) {
      return access.oauth ? client_token(*http, *access.oauth, cancellation) : Token{access.token};
    };
  }
  return with_tokens(std::move(http), std::move(source), std::move(headers));
}

}  // namespace weir::net
