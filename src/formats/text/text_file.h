#pragma once

#include <optional>
#include <string>

#include "formats/input_file.h"
#include "formats/read_options.h"

// Makes plain UTF-8 of text files. A rewritten copy keeps the original's name and lines.
namespace weir::formats {

/// The offset of the first byte that is not valid UTF-8.
std::optional<size_t> first_invalid_utf8(std::string_view text);

/// Appends what becomes of a piece to `out`, and returns how many of its bytes it used.
using Rewrite = std::function<Result<size_t>(std::string_view piece, std::string& out)>;

/// Copies from `offset` on through `rewrite`, whose errors are given the line that the copy has
/// reached.
Result<InputFile> rewritten(const InputFile& input, int64_t offset, ReadContext& read_context,
                            const Rewrite& rewrite);

/// A text file as UTF-8. One that was so already has not been checked: its reader does that.
struct Utf8Text {
  InputFile file;     // The original, or its copy.
  int64_t begin = 0;  // After the byte-order mark.
  std::string encoding;

  /// In the encoding that a byte-order mark says, or else that of the options, or else UTF-8.
  static Result<Utf8Text> open(const InputFile& input, const ReadOptions& options,
                               ReadContext& read_context);
};

/// For `text`, which starts with a byte that is not UTF-8.
std::unexpected<Error> not_utf8(const std::string& place, std::string_view text);

}  // namespace weir::formats
