#pragma once

#include "destinations/objectstore/table_site.h"
#include "sql/select.h"

// Gives DuckDB a pipeline's rows as local Parquet files with field ids. A table's own files serve
// where they can; the others are downloaded to `scratch`, or rewritten there.
namespace weir::query {

struct IcebergView {
  storage::ObjectStore& store;
  const iceberg::TableMetadata& table;
  const iceberg::Snapshot* snapshot;
  const iceberg::Schema& schema;
};

Result<sql::Relation> iceberg_relation(const IcebergView& view, const ScanNeeds& needs,
                                       Scratch& scratch, const Cancellation& cancellation);
Result<sql::Relation> plain_relation(destinations::TableSite& site, const ScanNeeds& needs,
                                     Scratch& scratch);

/// The definition's columns, with no rows.
sql::Relation empty_relation(const destinations::TableSite& site);

}  // namespace weir::query
