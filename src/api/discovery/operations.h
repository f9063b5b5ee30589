#pragma once

#include "api/operation.h"
#include "discovery/find/ownership.h"

namespace weir::api {

Operation find_data_operation();
std::vector<Operation> describe_operations();
Operation browse_operation();
Operation sql_operation();
std::vector<Operation> glossary_operations();

/// Requires that `call` outlives it.
discovery::Clearance clearance_of(const Call& call);

}  // namespace weir::api
