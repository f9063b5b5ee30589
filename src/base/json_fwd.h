#pragma once

#include <nlohmann/json_fwd.hpp>

namespace weir {

/// Keeps members in the order they were added, so that output reads as it was written.
using Json = nlohmann::ordered_json;

}  // namespace weir
