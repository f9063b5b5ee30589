#pragma once

#include "destinations/objectstore/iceberg/maintenance.h"
#include "destinations/objectstore/iceberg/own_table.h"

namespace weir::destinations {

struct Expiry {
  int64_t cutoff_ms = 0;
  /// Also finishes what an expiry that was cut short left, and warns of any file that has to stay.
  bool erases = false;
};

/// Removes the snapshots from before the cutoff, then the files that none needs. Requires the
/// pipeline's lease.
Status expire(TableSite& site, OpenTable& table, const Expiry& expiry, Upkeep& upkeep);

}  // namespace weir::destinations
