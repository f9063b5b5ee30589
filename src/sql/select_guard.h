#pragma once

#include <string>
#include <vector>

#include "model/scan_needs.h"
#include "sql/duckdb.h"

namespace weir::sql {

struct TableUse {
  std::string name;
  ScanNeeds needs;
};

/// Parses `text` without running it, and returns the tables that it names. Fails unless it is one
/// SELECT whose sources are only such tables, its own CTEs, subqueries, VALUES, `range`,
/// `generate_series` and `unnest`.
Result<std::vector<TableUse>> check_select(DuckDb& database, const std::string& text);

}  // namespace weir::sql
