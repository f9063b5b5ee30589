#pragma once

#include <vector>

#include "api/operation.h"

namespace weir::api {

/// Who can read what, and what would break. Both are answered from mirrors.
std::vector<Operation> governance_operations();

}  // namespace weir::api
