#pragma once

#include <optional>
#include <string>

#include "formats/csv_records.h"
#include "formats/input_file.h"

// Makes plain UTF-8 of text files. A rewritten copy keeps the original's name and lines.
namespace weir::formats {

/// Fails for content that is certainly not delimited text, such as a zip archive or JSON.
Status refuse_other_formats(const InputFile& input, std::string_view start);

/// The offset of the first byte that is not valid UTF-8.
std::optional<size_t> first_invalid_utf8(std::string_view text);

/// Whether the file is not UTF-8, as opposed to being UTF-8 with some damage. Reads all of it.
Result<bool> has_legacy_encoding(const InputFile& input, const Cancellation& cancellation);

/// A UTF-8 copy of the file from `offset` on.
Result<InputFile> transcoded(const InputFile& input, int64_t offset, const std::string& encoding,
                             Scratch& scratch, const Cancellation& cancellation);

/// A copy without the spaces that follow delimiters.
Result<InputFile> without_padding(const InputFile& input, Dialect dialect, Scratch& scratch,
                                  const Cancellation& cancellation);

}  // namespace weir::formats
