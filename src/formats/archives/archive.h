#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "formats/input_file.h"

struct archive;

namespace weir::formats {

using BytesSink = std::function<Status(std::string_view)>;

/// A zip or tar file, read entry by entry. An entry's name is only ever text, never a path.
class Archive {
 public:
  static Result<Archive> open(const InputFile& input, ReadContext& read_context);

  /// Moves to the next ordinary file and returns its name; nothing after the last.
  Result<std::optional<std::string>> next();

  /// Hands over the current entry. Fails, after its last piece, where its checksum is wrong.
  Status read(const BytesSink& sink);

 private:
  Archive(InputFile input, ReadContext& read_context);
  std::unexpected<Error> failure() const;

  InputFile input_;
  ReadContext* read_context_;
  std::shared_ptr<archive> reader_;
  int64_t unpacked_ = 0;
};

/// Counts `size` more bytes, which bring those that came out of `packed` to `total`, against the
/// limits.
Status count_unpacked(const InputFile& packed, int64_t size, int64_t total,
                      ReadContext& read_context);

std::unexpected<Error> damaged(const InputFile& input, std::string_view reason);
std::unexpected<Error> joined_files(const InputFile& input);

}  // namespace weir::formats
