#pragma once

#include <string>
#include <vector>

#include "destinations/databricks/annotation_plan.h"
#include "destinations/databricks/connection.h"

namespace weir::destinations {

/// Annotates the table and publishes its lineage, as far as those are switched on. A failure of
/// either is one warning and an audit entry, and the next run tries again. `table` is as it was
/// before the load; without one it is fetched.
void sync_catalog(const pipeline::Context& context, const Connection& connection,
                  const LandedRun& run, const std::optional<databricks::TableInfo>& table,
                  pipeline::Journal& journal);

/// The statements and calls that `sync_catalog` would make.
Result<std::vector<std::string>> describe_sync(const pipeline::Context& context,
                                               const LandedRun& run,
                                               const std::optional<databricks::TableInfo>& table);

}  // namespace weir::destinations
