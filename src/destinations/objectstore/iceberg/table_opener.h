#pragma once

#include "destinations/objectstore/iceberg/own_table.h"
#include "destinations/objectstore/observation.h"
#include "pipeline/destination.h"

namespace weir::destinations {

/// Carries out the observed plan up to the point where rows can be written, saving each step before
/// the catalog sees it. A table that is created by path exists only in memory until its first
/// commit. The rows are read through once before anything is created in a catalog or deleted.
Result<OpenTable> open_for_writing(TableSite& site, Observation& seen, const pipeline::Delta& delta,
                                   pipeline::Journal& journal);

}  // namespace weir::destinations
