#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/input_file.h"
#include "formats/read_options.h"

namespace weir::formats {

/// The files inside gzip, zstd, bzip2, zip or tar, as copies in the scratch folder. Anything else,
/// a workbook too, is returned as it is.
Result<std::vector<InputFile>> unpack(const InputFile& input, ReadContext& read_context);

/// The format of a zip file that is a workbook. Nothing for an archive, and an error for any other
/// office document.
Result<std::optional<Format>> zipped_workbook(const InputFile& input, ReadContext& read_context);

}  // namespace weir::formats
