#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mirror/store/mirror.h"

// Which table has a foreign key to which, and which view reads which. A child's digest covers the
// names in its parent only within one schema, so other children are marked stale when their
// parent's names change.
namespace weir::mirror {

Status add_references(const Mirror& mirror, int64_t row, const CatalogObject& object);
Status remove_references(const Mirror& mirror, int64_t row);
/// Only those of a view's text.
Status remove_view_sources(const Mirror& mirror, int64_t row);

/// The visible views whose text names "c.s.t".
Result<std::vector<MirroredObject>> views_on(const Mirror& mirror, const std::string& table);

Status mark_children_stale(const Mirror& mirror, const TableName& parent);
/// Nothing tells when a parent changes that the mirror does not see, so its children are asked.
Status mark_orphans_stale(const Mirror& mirror);
Result<std::vector<int64_t>> stale_children(const Mirror& mirror);
Status mark_fresh(const Mirror& mirror, int64_t child);

}  // namespace weir::mirror
