#pragma once

#include <string>
#include <vector>

#include "destinations/objectstore/table_site.h"
#include "pipeline/trash_store.h"

// An entry's files lie in `_trash/ID` beside the pipeline's prefix, so that they never leave their
// bucket. Where the credentials reach no further than the prefix, that folder is inside it.
namespace weir::destinations {

/// Groups of files to move one after another.
using Stages = std::vector<std::vector<std::string>>;

/// Moves files of the prefix into the entry, and closes it. The caller saves it.
Status move_to_trash(TableSite& site, pipeline::TrashEntry& entry, const Stages& stages);

/// Fails unless the trash has all of a closed entry's files.
Status check_whole(TableSite& site, const pipeline::TrashEntry& entry);

/// Each goes before those that it names, so whatever a crash leaves at the prefix can be found.
Status move_back(TableSite& site, const pipeline::TrashEntry& entry);

Status remove_from_trash(TableSite& site, const pipeline::TrashEntry& entry);

}  // namespace weir::destinations
