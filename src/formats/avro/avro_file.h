#pragma once

#include "formats/columnar/batch_file.h"

// An Avro container file as a `BatchFile` with a group for each block.
namespace weir::formats {

/// Fills in the schema and the groups, and checks that each block is whole.
Status open_avro(BatchFile& file);
Status read_avro(const BatchFile& file, size_t first, size_t last, const BatchSink& sink);

}  // namespace weir::formats
