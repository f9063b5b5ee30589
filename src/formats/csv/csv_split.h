#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/csv_records.h"
#include "formats/typing/cell.h"

namespace weir::formats {

/// Splits regular records into cells 64 bytes at a time, copying none but those with doubled
/// quotes. Arrow's slower parser takes every block that this declines.
class RegularSplitter {
 public:
  RegularSplitter(Dialect dialect, size_t fields) : dialect_(dialect), columns_(fields) {}

  /// False unless `text` is nothing but records of the right length, whose closing quotes end
  /// their fields. Blank lines are declined too, unless there is only one column.
  bool split(std::string_view text);

  /// Valid for as long as the text, and until the next `split`.
  const std::vector<Cell>& column(size_t field) const { return columns_[field]; }

 private:
  std::string_view unescaped(std::string_view inside);

  Dialect dialect_;
  std::vector<std::vector<Cell>> columns_;
  std::string copies_;
};

}  // namespace weir::formats
