#pragma once

#include <string_view>
#include <vector>

#include "formats/input_file.h"

namespace weir::formats {

/// The files inside gzip, zstd, bzip2, zip or tar, as copies in the scratch folder. Anything else,
/// a workbook too, is returned as it is.
Result<std::vector<InputFile>> unpack(const InputFile& input, ReadContext& read_context);

}  // namespace weir::formats
