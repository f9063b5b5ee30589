#pragma once

#include "pipeline/load.h"

namespace weir::destinations {

/// Like `pipeline::load`, or with `dry` its dry run, for cloud files that a Databricks pipeline's
/// warehouse reads by itself. Refuses what needs Weir to see the rows. Never changes the source.
Result<pipeline::LoadReport> load_on_warehouse(const pipeline::Context& context,
                                               const pipeline::LoadRequest& request, bool dry);

}  // namespace weir::destinations
