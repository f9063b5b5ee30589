#pragma once

#include "base/json_fwd.h"
#include "cli/command_line.h"

namespace weir::cli {

/// The operation's input from the command's words, reading the files that they name.
Result<Json> input_of(const Invocation& invocation);

}  // namespace weir::cli
