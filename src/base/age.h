#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace weir {

/// "90s", "15m", "12h", "7d" or "4w", in milliseconds.
Result<int64_t> parse_age(std::string_view text);

}  // namespace weir
