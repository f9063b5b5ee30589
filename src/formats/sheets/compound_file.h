#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/input_file.h"

namespace weir::formats {

/// Microsoft's container of named streams ([MS-CFB]), which holds an xls workbook.
constexpr std::string_view compound_file_magic = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

/// The stream of that name, in any case, at the top level of `file`. Nothing where it has none.
/// `input` names the file in errors.
Result<std::optional<std::string>> read_stream(const InputFile& input, std::string_view file,
                                               std::string_view name);

}  // namespace weir::formats
