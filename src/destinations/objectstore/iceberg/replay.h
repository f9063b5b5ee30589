#pragma once

#include <vector>

#include "destinations/objectstore/table_site.h"
#include "iceberg/table/scan.h"

namespace weir::destinations {

/// The files that the table would have if `run` had never been: those from before it, and those
/// that were added since. It passes over compactions, which mix a run's rows with others. Fails
/// where a later commit may have depended on the run, or where the history that it takes has
/// expired.
Result<std::vector<iceberg::ScanTask>> replay_without(const TableSite& site, const OpenTable& table,
                                                      const pipeline::Run& run);

}  // namespace weir::destinations
