#pragma once

#include <memory>

#include "model/credentials.h"
#include "net/tokens.h"

namespace weir::net {

/// Signs every request in as `access` says: with its OAuth client, its token, or an AWS signature.
/// Where there is a `source`, the tokens come from that instead.
std::shared_ptr<Http> signed_in(std::shared_ptr<Http> http, WorkspaceAccess access,
                                TokenSource source = {});

}  // namespace weir::net
