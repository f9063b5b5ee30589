#pragma once

#include <string>
#include <vector>

#include "formats/read_options.h"
#include "formats/sheets/workbook.h"
#include "model/column.h"

namespace weir::formats {

/// The sheet that the options name, or else the first visible one that holds a table, not a cover.
/// Adds a warning where others have values too, and fails where it cannot tell which is meant.
Result<Sheet> choose_sheet(const InputFile& input, const Workbook& workbook,
                           const ReadOptions& options, const Columns& known,
                           ReadContext& read_context, std::vector<std::string>& warnings);

}  // namespace weir::formats
