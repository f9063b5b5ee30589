#pragma once

#include <string>
#include <vector>

#include "base/cancellation.h"
#include "model/column.h"

namespace weir::sql {

/// Where one column of a query's result comes from.
struct ColumnOrigin {
  std::string name;
  /// The table's columns that its expression reads, in the table's order.
  std::vector<std::string> inputs;
  bool is_copy = false;    // It is its one input, unchanged.
  std::string unresolved;  // Why its inputs cannot be told, if they cannot.
};

/// A column of the table that decides which rows the result has, or their order.
struct RowCondition {
  std::string column;
  std::string role;  // "filter", "join", "group" or "sort".
};

struct QueryLineage {
  std::vector<ColumnOrigin> columns;
  std::vector<RowCondition> conditions;  // By role, then in the table's order.
  std::string unresolved_conditions;     // Why there may be more of them, if there may.
};

/// Follows each result column of a SELECT over one table back to that table's `columns`, without
/// running it. Fails where DuckDB would refuse the query.
Result<QueryLineage> trace_select(const std::string& text, const std::string& table,
                                  const Columns& columns, const Cancellation& cancellation);

}  // namespace weir::sql
