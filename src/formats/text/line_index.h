#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "formats/input_file.h"

namespace weir::formats {

/// Finds the lines of offsets in one file. It goes on from what it has counted before, so that
/// placing many bad rows takes one pass. Safe to share between threads.
class LineIndex {
 public:
  /// Lines end in LF, CRLF or CR, unless `separator` names another character.
  explicit LineIndex(char separator = '\n') : separator_(separator) {}

  /// Counting from 1.
  int64_t line_at(const InputFile& input, int64_t offset) const;

 private:
  struct Mark {
    int64_t line = 1;
    char previous = '\0';
  };

  char separator_;
  mutable std::mutex mutex_;
  mutable std::map<int64_t, Mark> marks_ = {{0, {}}};
};

}  // namespace weir::formats
