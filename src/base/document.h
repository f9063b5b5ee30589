#pragma once

#include <string_view>

#include "base/json_fwd.h"
#include "base/result.h"

namespace weir {

/// Reads a file that a person wrote, in JSON or YAML and any usual encoding. A key that appears
/// twice is an error, since one of its values would be ignored.
Result<Json> parse_document(std::string_view bytes);

}  // namespace weir
