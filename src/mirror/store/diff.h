#pragma once

#include <string_view>
#include <vector>

#include "mirror/store/feed.h"

namespace weir::mirror {

/// Whether a table property changes with every write or run, and so is no news.
bool is_volatile_property(std::string_view key);

/// Without the tags in which Weir names a run, which say nothing about the table.
TextMap without_run_stamps(TextMap tags);

/// All that differs but the name, volatile properties, and grants that either side lacks.
std::vector<Difference> diff_objects(const CatalogObject& before, const CatalogObject& after);

}  // namespace weir::mirror
