#pragma once

#include "formats/table_file.h"

namespace weir::formats {

/// One sheet of a workbook: the one that `options` name, or else the first that is visible
/// and holds a table.
Result<std::unique_ptr<TableFile>> open_sheet(const InputFile& input, Format format,
                                              const ReadOptions& options, const Columns& known,
                                              ReadContext& read_context);

}  // namespace weir::formats
