#pragma once

#include "formats/table_file.h"

namespace weir::formats {

/// Delimited text, whose dialect and layout are worked out where `options` leave them open.
Result<std::unique_ptr<TableFile>> open_csv(const InputFile& input, const ReadOptions& options,
                                            const Columns& known, ReadContext& read_context);

}  // namespace weir::formats
