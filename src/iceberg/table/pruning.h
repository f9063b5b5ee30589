#pragma once

#include <vector>

#include "iceberg/table/scan.h"
#include "model/scan_needs.h"

namespace weir::iceberg {

/// Drops the tasks whose partition or bounds show that no row passes all of `conditions`.
/// A condition that could be read in more than one way prunes nothing.
void prune(std::vector<ScanTask>& tasks, const TableMetadata& table, const Schema& schema,
           const std::vector<Condition>& conditions);

}  // namespace weir::iceberg
