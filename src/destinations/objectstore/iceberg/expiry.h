#pragma once

#include "destinations/objectstore/iceberg/maintenance.h"
#include "destinations/objectstore/iceberg/own_table.h"

namespace weir::destinations {

/// Removes the snapshots from before `cutoff_ms`, then the files that none needs. Requires the
/// pipeline's lease.
Status expire(TableSite& site, OpenTable& table, int64_t cutoff_ms, Upkeep& upkeep);

}  // namespace weir::destinations
