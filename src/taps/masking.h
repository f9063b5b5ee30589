#pragma once

#include <string>
#include <string_view>

#include "base/json_reader.h"

namespace weir::taps {

/// `text` with dots in place of the secret's values: as they are, line by line, and as JSON, a URL
/// or base64 would spell them. A value under four bytes stays, since it would be found everywhere.
std::string masked(std::string_view text, const TextMap& secret);

}  // namespace weir::taps
