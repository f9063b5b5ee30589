#pragma once

#include <string>
#include <vector>

#include "destinations/objectstore/table_site.h"
#include "pipeline/destination.h"

// Changes to the columns of a pipeline's Iceberg table.
namespace weir::destinations {

/// Those whose types a pipeline can name, as `Destination::stored_columns` gives them.
Columns columns_of(const iceberg::Schema& schema);

/// "v from bigint to string" for each column whose type `next` changes.
std::vector<std::string> type_changes(const iceberg::Schema& schema, const iceberg::Schema& next);

/// Reads the columns that `next` replaces, and fails where a value would not convert.
Status check_stored_values(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                           const iceberg::Schema& next, const Cancellation& cancellation);

/// `error`, from a commit that replaces a column's field, with a fix where the catalog refused it.
Error explain_refused_replacement(Error error);

Result<pipeline::Altered> retype_iceberg_columns(TableSite& site, const Columns& columns);
Result<pipeline::Altered> rename_iceberg_column(TableSite& site, const std::string& from,
                                                const std::string& to);

}  // namespace weir::destinations
