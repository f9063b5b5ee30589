#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace weir::api {

/// "90s", "15m", "12h", "7d" or "4w", in milliseconds.
Result<int64_t> parse_age(std::string_view text);

/// A date or time, in UTC unless it has an offset, or an age before now; in milliseconds since
/// 1970.
Result<int64_t> parse_time(std::string_view text);

}  // namespace weir::api
