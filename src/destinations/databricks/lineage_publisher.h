#pragma once

#include <string>
#include <vector>

#include "databricks/lineage.h"
#include "destinations/databricks/annotation_plan.h"

namespace weir::destinations {

/// Publishes source → pipeline → table. Where only the run has changed since `record`, that is two
/// calls. Objects that belong to another pipeline or install are left alone: ours get another name.
Status publish_lineage(const databricks::Workspace& workspace, const LandedRun& run,
                       const std::string& install_id, SyncRecord& record);

/// The calls that `publish_lineage` would make, for a dry run.
std::vector<std::string> describe_lineage(const LandedRun& run, const std::string& install_id,
                                          const SyncRecord& record);

}  // namespace weir::destinations
