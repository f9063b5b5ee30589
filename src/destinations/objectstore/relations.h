#pragma once

#include "destinations/objectstore/table_site.h"
#include "sql/select.h"

// Gives DuckDB a pipeline's rows as local Parquet files with field ids. A table's own files serve
// where they can; of the others, what the query needs is copied to `scratch`, or rewritten there.
namespace weir::destinations {

struct IcebergView {
  storage::ObjectStore& store;
  const iceberg::TableMetadata& table;
  const iceberg::Snapshot* snapshot;
  const iceberg::Schema& schema;
};

Result<sql::Relation> iceberg_relation(const IcebergView& view, const ScanNeeds& needs,
                                       Scratch& scratch, const Cancellation& cancellation);

/// Gives the rows of the file with that index, with the columns that are asked for.
using ReadFile = std::function<Status(size_t, const iceberg::Schema&, const BatchSink&)>;

/// For files that DuckDB cannot read as they are.
Result<sql::Relation> spooled_relation(const iceberg::Schema& schema, size_t count,
                                       const ReadFile& read, const ScanNeeds& needs,
                                       Scratch& scratch, const Cancellation& cancellation);

/// The columns that the definition writes, with those of provenance.
iceberg::Schema definition_schema(const TableSite& site);

/// The definition's columns, with no rows.
sql::Relation empty_relation(const TableSite& site);

}  // namespace weir::destinations
