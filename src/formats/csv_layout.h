#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/csv_options.h"
#include "formats/csv_records.h"

namespace weir::formats {

/// How one CSV file is laid out.
struct CsvLayout {
  Dialect dialect;
  /// One for each field of a row; "" where the header has none. Empty for a file with no records.
  std::vector<std::string> headers;
  size_t data_offset = 0;
  std::vector<std::string> titles;  // Lines above the header that were passed over by guess.
  bool padded = false;              // A space follows every delimiter.
};

/// Works the layout out from the first part of a file, in UTF-8 without a byte-order mark.
/// `is_whole` says that nothing follows.
CsvLayout find_layout(std::string_view start, bool is_whole, const CsvOptions& options);

}  // namespace weir::formats
