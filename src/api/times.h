#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace weir::api {

/// A date or time, in UTC unless it has an offset, or an age before now; in milliseconds since
/// 1970.
Result<int64_t> parse_time(std::string_view text);

}  // namespace weir::api
