#pragma once

#include "destinations/objectstore/table_site.h"

namespace weir::destinations {

/// Makes the Iceberg table at the pipeline's prefix its own, by rewriting the table's owner
/// properties. Whoever owned it before is refused from then on.
Result<pipeline::TableRef> adopt_table(TableSite& site);

}  // namespace weir::destinations
