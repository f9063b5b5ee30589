#pragma once

#include <vector>

#include "base/json_fwd.h"
#include "model/catalog_objects.h"

namespace weir::mirror::datahub {

/// A metadata change proposal for each aspect of an object, as DataHub's file source reads them.
/// A folder is a container, a model a model group, and all else a dataset. `edges` lead into it.
std::vector<Json> proposals(const CatalogObject& object, const std::vector<CatalogEdge>& edges);

}  // namespace weir::mirror::datahub
