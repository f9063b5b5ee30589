#pragma once

#include "destinations/objectstore/table_site.h"
#include "pipeline/destination.h"

namespace weir::destinations {

/// Fails where the table cannot take a write from this pipeline: its format version, partitions or
/// folders are not what the pipeline may write. Gives the schema that the write would use.
Result<iceberg::Schema> check_writable(const TableSite& site, const iceberg::TableMetadata& table,
                                       const Columns& columns);

/// Appends, overwrites or merges `rows` in one snapshot, and leaves `table` at that commit.
Result<pipeline::Written> write_snapshot(TableSite& site, OpenTable& table, RowSource& rows,
                                         pipeline::Journal& journal);

}  // namespace weir::destinations
