#pragma once

#include "discovery/find/find.h"

namespace weir::discovery {

/// Searches the asker's workspace secrets side by side, each from its mirror or its warehouse.
/// Unless the best come first, it leaves out the tables that `pipelines` already stand for.
Result<FoundTables> search_tables(const pipeline::Context& context, const Clearance& clearance,
                                  const Ownership& ownership,
                                  const std::vector<PipelineHit>& pipelines,
                                  const FindRequest& request, search::Request wanted);

}  // namespace weir::discovery
