#pragma once

#include <memory>
#include <string>

#include "model/credentials.h"
#include "net/tokens.h"

namespace weir::databricks {

struct OAuthEndpoints {
  std::string token;
  std::string authorization;
  std::string audience;  // For a CI job's ID token.
};

/// Those that the host announces, as a custom URL needs; failing that, the usual ones.
OAuthEndpoints discover_endpoints(net::Http& http, const WorkspaceAccess& access,
                                  const Cancellation& cancellation);

/// Tokens by the first of `access.sign_ins` that is set up on this machine, and from then on by the
/// same. Requires there to be one.
net::TokenSource token_source(std::shared_ptr<net::Http> http, WorkspaceAccess access);

/// A user's token: from an earlier login, renewed if need be, or else by asking in the browser.
Result<net::Token> browser_token(net::Http& http, const WorkspaceAccess& access,
                                 const Cancellation& cancellation);

}  // namespace weir::databricks
