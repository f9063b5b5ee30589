#pragma once

#include "formats/columnar/batch_file.h"

// An ORC file as a `BatchFile` with a group for each stripe. Both may throw the library's errors.
namespace weir::formats {

/// Fills in the schema and the groups.
Status open_orc(BatchFile& file);
Status read_orc(const BatchFile& file, size_t first, size_t last, const BatchSink& sink);

}  // namespace weir::formats
