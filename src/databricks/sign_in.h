#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "model/credentials.h"
#include "net/http.h"

namespace weir::databricks {

/// The scopes of the APIs that Weir calls.
constexpr std::array<std::string_view, 5> api_scopes = {"sql", "files", "unity-catalog",
                                                        "query-history", "scim"};

/// Like `net::signed_in`, for a workspace, and also in the ways of `access.sign_ins`. Where the
/// usual OAuth request is refused, it asks at the token endpoint that the host announces, as a
/// custom URL needs, and for those of `api_scopes` that the client has. An endpoint or a scope of
/// the user's own choosing is never replaced.
std::shared_ptr<net::Http> signed_in(std::shared_ptr<net::Http> http, WorkspaceAccess access);

}  // namespace weir::databricks
