#pragma once

#include "pipeline/target.h"

namespace weir::destinations {

/// Parquet or ORC files in Hive-style folders, with no table format over them.
pipeline::DestinationKind plain_files_kind();

}  // namespace weir::destinations
