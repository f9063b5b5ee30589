#pragma once

#include <optional>

#include "iceberg/format/table_metadata.h"
#include "model/column.h"

namespace weir::iceberg {

/// A new table's schema: optional columns, numbered from 1.
Schema schema_for(const Columns& columns);

/// The schema that lets `table` take rows of `columns`, or nothing if its current one does.
/// Columns are added, and widened as format 2 allows; any other difference is an error. Columns
/// that only the table has stay.
Result<std::optional<Schema>> evolve_schema(const TableMetadata& table, const Columns& columns);

}  // namespace weir::iceberg
