#pragma once

#include <memory>

#include "model/credentials.h"
#include "net/http.h"

namespace weir::net {

/// Adds the workspace's bearer token to every request. An OAuth token is fetched on first use,
/// and again shortly before it expires or when the server refuses it.
std::shared_ptr<Http> signed_in(std::shared_ptr<Http> http, WorkspaceAccess access);

}  // namespace weir::net
