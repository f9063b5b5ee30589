#include "net/azure/identity.h"

#include <azure/core/http/curl_transport.hpp>
#include <azure/identity/managed_identity_credential.hpp>
#include <chrono>

#include "base/text.h"
#include "base/wording.h"

namespace weir::net {

std::shared_ptr<Azure::Core::Http::HttpTransport> azure_identity_transport() {
  Azure::Core::Http::CurlTransportOptions options;
  options.CAInfo = certificate_bundle();
  options.ConnectionTimeout = std::chrono::seconds(10);
  options.NoSignal = true;
  return std::make_shared<Azure::Core::Http::CurlTransport>(options);
}

Result<Token> managed_identity_token(const std::string& client_id, const std::string& resource) {
  try {
    Azure::Core::Credentials::TokenCredentialOptions options;
    options.Transport.Transport = azure_identity_transport();
    Azure::Core::Credentials::TokenRequestContext wanted;
    wanted.Scopes = {resource + "/.default"};
    const auto token =
        Azure::Identity::ManagedIdentityCredential(client_id, options).GetToken(wanted, {});
    const auto life = token.ExpiresOn - Azure::DateTime(std::chrono::system_clock::now());
    return Token{token.Token, std::chrono::duration_cast<std::chrono::seconds>(life).count()};
  } catch (const std::exception& error) {
    return fail(ErrorKind::denied,
                fmt("cannot sign in with a managed identity: {}", in_quotes(error.what())),
                "Run on Azure with one assigned. For a user-assigned one, set azureClientId.");
  }
}

}  // namespace weir::net
