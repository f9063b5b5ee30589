#pragma once

#include <optional>
#include <string>
#include <vector>

#include "destinations/objectstore/plain/local_files.h"
#include "pipeline/destination.h"

// Changes to the columns of plain files. Readers find a column by its name in each file, and agree
// on its values only where Iceberg would promote its type, so any other change rewrites the files.
namespace weir::destinations {

/// Those of the newest file, with its partitions. Nothing where there is no file.
Result<std::optional<Columns>> stored_plain_columns(TableSite& site);

/// Writes to scratch, in the types of `columns`, a file for each of `kept`, which are in the order
/// of loading. Writes none where they can stay beside rows of those columns as they are.
Result<std::vector<LocalFile>> widen_plain_files(TableSite& site,
                                                 const std::vector<std::string>& kept,
                                                 const Columns& columns, Scratch& scratch);

/// The steps that `widen_plain_files` would add to a load.
Result<std::vector<std::string>> describe_plain_widening(TableSite& site, const Columns& columns);

Result<pipeline::Altered> retype_plain_columns(TableSite& site, const Columns& columns);
Result<pipeline::Altered> rename_plain_column(TableSite& site, const std::string& from,
                                              const std::string& to);

}  // namespace weir::destinations
