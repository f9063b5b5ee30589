#pragma once

#include <string>

#include "base/json_fwd.h"
#include "model/scan_needs.h"

namespace weir::sql {

/// What the query with this syntax tree needs of `table`. Only a table that is named once, as the
/// whole FROM of a SELECT, gets anything less than all of its rows.
ScanNeeds needs_of(const Json& query, const std::string& table);

}  // namespace weir::sql
