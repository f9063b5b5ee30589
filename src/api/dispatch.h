#pragma once

#include <string>
#include <vector>

#include "api/operation.h"

namespace weir::api {

/// Checks the input and the caller's `capabilities` ("pipeline:read", "pipeline:*", "*:*"), runs
/// the operation and audits it. Every front end comes through here. A failure's body has "error".
Reply dispatch(const Operation& operation, const pipeline::Context& context,
               const std::vector<std::string>& capabilities, const Json& input,
               ResultSink* rows = nullptr);

/// `{"error": …}`, with the fix both in that text and by itself.
Reply failure_reply(const Error& error);

/// What each front end makes of a failure's kind.
int exit_status(ErrorKind kind);

}  // namespace weir::api
