#pragma once

#include <string>
#include <vector>

#include "sql/duckdb.h"

namespace weir::sql {

/// Parses `text` without running it, and returns the tables that it names. Fails unless it is one
/// SELECT whose sources are only such tables, its own CTEs, subqueries, VALUES, `range`,
/// `generate_series` and `unnest`.
Result<std::vector<std::string>> check_select(DuckDb& database, const std::string& text);

}  // namespace weir::sql
