#pragma once

#include <string>
#include <vector>

#include "destinations/objectstore/plain/local_files.h"
#include "pipeline/column_change.h"

namespace weir::destinations {

/// The columns in one of the pipeline's plain files, from its footer. Partitions are not among
/// them.
Result<Columns> plain_file_columns(TableSite& site, const std::string& location);

/// Writes to scratch a copy of each file with its columns changed. Every other column that a file
/// has is kept, also one that the definition has dropped. Fails where a value would change.
Result<std::vector<LocalFile>> copy_plain_files(TableSite& site,
                                                const std::vector<std::string>& locations,
                                                const pipeline::ColumnChange& change,
                                                Scratch& scratch);

}  // namespace weir::destinations
