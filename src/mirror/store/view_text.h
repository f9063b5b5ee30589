#pragma once

#include <set>
#include <string>

#include "model/catalog_objects.h"

// What the text of a view or a metric view refers to. These read words and parse no grammar, so
// they accept any dialect, and may find more than the view reads.
namespace weir::mirror {

/// As "c.s.t" in lower case. A short name counts as one in the view's own catalog and schema.
std::set<std::string> tables_read_by(const CatalogObject& view);

/// Whether the text has one of the `columns`, given in lower case, or selects `*`.
bool may_read_columns(const CatalogObject& view, const std::set<std::string>& columns);

}  // namespace weir::mirror
