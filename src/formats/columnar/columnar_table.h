#pragma once

#include "formats/table_file.h"

namespace weir::formats {

/// A Parquet file, or an Arrow IPC file or stream, whose fields have types of their own.
Result<std::unique_ptr<TableFile>> open_columnar(const InputFile& input, Format format,
                                                 const ReadOptions& options,
                                                 ReadContext& read_context);

}  // namespace weir::formats
