#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/catalog_objects.h"

namespace weir::mirror {

/// An OpenLineage DatasetEvent. `column_edges` are those into the table.
Json dataset_event(const std::string& name_space, const CatalogObject& table,
                   const std::vector<CatalogEdge>& column_edges, int64_t time_ms);

}  // namespace weir::mirror
