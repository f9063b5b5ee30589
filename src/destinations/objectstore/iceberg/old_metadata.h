#pragma once

#include "destinations/objectstore/table_site.h"

// Each metadata file repeats the whole history, so together they grow with the square of it. The
// log goes on naming them, but only the latest few stay.
namespace weir::destinations {

/// Frees the files in the table's log but for the last `keep`, and one that a catalog points at. A
/// path table's version is emptied and not removed, so that a slow writer cannot create it again.
/// Stops at the first that is freed already, or after a bounded number, unless `thorough`.
Status trim_metadata(const TableSite& site, const OpenTable& table, size_t keep = 10,
                     bool thorough = false);

}  // namespace weir::destinations
