#pragma once

#include <string_view>

#include "base/json_fwd.h"
#include "base/result.h"

namespace weir {

/// One line of JSON on standard error. While nobody reads there, lines are dropped and counted,
/// so that a stalled log never stalls the server.
void log_event(std::string_view message, const Json& fields, std::string_view level = "info");

/// Logs a failure of background work, which is tried again.
void log_failure(std::string_view what, const Status& status);

}  // namespace weir
