#pragma once

#include "formats/typing/convert.h"

namespace weir::formats {

/// `convert` for a struct, an array or a map. It takes cells of `Form::json`, and written cells
/// that hold JSON text. The scalars inside are converted as those of a column are.
Result<Converted> convert_nested(std::span<const Cell> cells, const ColumnRequest& request,
                                 const Notation& notation, bool finds_all_bad_cells);

}  // namespace weir::formats
