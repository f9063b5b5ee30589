#pragma once

#include "destinations/objectstore/table_site.h"
#include "pipeline/destination.h"

namespace weir::destinations {

/// After a path write in register mode: points the catalog at the table once, and afterwards only
/// checks on it. Any trouble is one warning.
void register_table(TableSite& site, const pipeline::TableRef& table, pipeline::Journal& journal);

}  // namespace weir::destinations
