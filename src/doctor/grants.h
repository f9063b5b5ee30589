#pragma once

#include <string>
#include <vector>

#include "databricks/catalog.h"
#include "pipeline/context.h"

namespace weir::doctor {

/// The grants that a pipeline needs in Unity Catalog and `principal` does not hold, as far as the
/// workspace shows. What it will own, because it is going to create it, needs none.
Result<std::vector<databricks::statements::Grant>> missing_grants(
    const databricks::Workspace& workspace, const std::string& principal,
    const pipeline::Definition& definition, const TableName& table, const Settings& settings);

}  // namespace weir::doctor
