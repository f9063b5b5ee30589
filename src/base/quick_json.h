#pragma once

#include <optional>
#include <string_view>
#include "base/json_fwd.h"

namespace weir {

/// What nlohmann's parser makes of `text`, several times sooner. Gives nothing for an invalid
/// text, one nested deeper than `deepest`, or one with an integer of more than 64 bits.
std::optional<Json> parse_quickly(std::string_view text, size_t deepest);

}  // namespace weir
