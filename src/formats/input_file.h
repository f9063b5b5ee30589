#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/folder.h"
#include "formats/archives/folder_rules.h"

namespace weir::formats {

/// Bytes that can be read any number of times, at any offset.
struct InputFile {
  std::string name;  // What messages call it.
  std::string path;
  int64_t size = 0;  // As when it was opened.
};

/// What reading files needs besides them.
struct ReadContext {
  Scratch& scratch;
  const Cancellation& cancellation;
  int64_t most_unpacked_bytes = INT64_MAX;  // From all of a load's archives together.
  int64_t unpacked_bytes = 0;
  std::vector<std::string> passed_over;  // Files in folders and archives that hold no data.
  std::vector<std::string> warnings;     // About archives.
  /// The columns that a file's name adds to its rows.
  std::function<std::vector<FolderValue>(const std::string& file_name)> path_values =
      [](const std::string& file_name) { return folder_values(file_name); };

  /// Nobody misses a hidden file, so those go unmentioned.
  void pass_over(std::string name) {
    if (!name.contains("/.") && passed_over.size() < 1000) passed_over.push_back(std::move(name));
  }
};

/// The name of what "-" stands for.
constexpr const char* standard_input_name = "standard input";

/// Opens a path, or standard input for "-". What can be read only once is copied to `scratch`.
Result<InputFile> open_input(const std::string& path, Scratch& scratch,
                             const Cancellation& cancellation);

std::unexpected<Error> changed_while_read(const std::string& name);

/// Reads exactly `buffer.size()` bytes; fails if the file has shrunk since it was opened.
Status read_exactly(const InputFile& input, const File& file, int64_t offset,
                    std::span<char> buffer);

/// Up to `size` bytes from `offset`.
Result<std::string> read_slice(const InputFile& input, int64_t offset, int64_t size);

/// Calls `use` on the bytes from `offset` to `end`, a piece at a time. It returns how many it took;
/// the rest starts the next piece. Returns the offset reached.
/// Each piece is followed by `piece_padding` readable bytes, for parsers that read ahead.
constexpr size_t piece_padding = 64;
using PieceUser = std::function<Result<size_t>(std::string_view piece)>;
Result<int64_t> for_each_piece(const InputFile& input, int64_t offset, int64_t end,
                               const PieceUser& use);

/// Equal for the same bytes in the same order, whatever the files are called.
Result<std::string> fingerprint(const std::vector<InputFile>& inputs,
                                const Cancellation& cancellation);

/// The `fingerprint` of all the files, and that of each by itself, from one reading.
struct Fingerprints {
  std::string whole;
  std::vector<std::string> each;
};
Result<Fingerprints> fingerprints(const std::vector<InputFile>& inputs,
                                  const Cancellation& cancellation);

}  // namespace weir::formats
