#pragma once

#include <string>
#include <string_view>

#include "base/json_reader.h"

namespace weir::databricks {

/// A secret's fields from one profile of a `.databrickscfg` file's text. As in Databricks' own
/// tools, a profile inherits nothing from DEFAULT, and `auth_type` picks among its credentials.
Result<TextMap> read_profile(std::string_view text, const std::string& profile);

}  // namespace weir::databricks
