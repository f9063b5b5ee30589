#pragma once

#include <string>
#include <vector>

#include "base/cancellation.h"

namespace weir::cli {

/// Runs one command, given the words after the program's name, and returns its exit status.
int run(const std::vector<std::string>& arguments, const Cancellation& cancellation);

}  // namespace weir::cli
