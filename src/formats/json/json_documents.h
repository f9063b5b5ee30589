#pragma once

#include <optional>
#include <string>

#include "formats/input_file.h"

namespace weir::formats {

/// Ends each document in the copy that `separated` makes. JSON cannot hold it unescaped.
constexpr char document_separator = '\x1E';

inline bool is_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//");
}

/// Whether the text's first line is one whole object, as in JSON Lines.
bool starts_with_object_line(std::string_view start);

/// A copy with the same lines, and a separator after each top-level object or item of a top-level
/// array. With `records`, the items are those of the array under that key instead.
Result<InputFile> separated(const InputFile& input, int64_t begin,
                            const std::optional<std::string>& records, ReadContext& read_context);

}  // namespace weir::formats
