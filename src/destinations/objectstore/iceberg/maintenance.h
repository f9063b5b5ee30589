#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "destinations/objectstore/table_site.h"
#include "iceberg/format/table_metadata.h"
#include "pipeline/context.h"

// Upkeep of a pipeline's Iceberg table, as `pipeline::Destination` describes it.
namespace weir::destinations {

using pipeline::Upkeep;

Result<Upkeep> compact_table(TableSite& site, pipeline::Compaction effort);
Result<Upkeep> expire_snapshots(TableSite& site, int64_t cutoff_ms);
Result<Upkeep> roll_table_back(TableSite& site, iceberg::SnapshotId snapshot);

}  // namespace weir::destinations
