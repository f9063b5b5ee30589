#pragma once

#include <memory>
#include <string>

#include "net/tokens.h"

// NOLINTNEXTLINE(readability-identifier-naming): the SDK's names.
namespace Azure::Core::Http {
class HttpTransport;
}

namespace weir::net {

/// How the Azure SDK's credentials must connect, so that they trust Weir's certificate bundle.
std::shared_ptr<Azure::Core::Http::HttpTransport> azure_identity_transport();

/// A token of this machine's managed identity: the one with `client_id`, or else the system's.
Result<Token> managed_identity_token(const std::string& client_id, const std::string& resource);

}  // namespace weir::net
