#pragma once

#include "formats/table_file.h"

namespace weir::formats {

/// A file of a format that `has_own_types`.
Result<std::unique_ptr<TableFile>> open_columnar(const InputFile& input, Format format,
                                                 const ReadOptions& options,
                                                 ReadContext& read_context);

}  // namespace weir::formats
