#pragma once

#include <string>
#include <string_view>

#include "formats/read_options.h"

namespace weir::formats {

/// What a cell's number format says that its number means.
struct NumberFormat {
  bool shows_date = false;
  bool shows_time = false;
  bool is_elapsed = false;  // Hours go past 24.
  bool is_text = false;     // Whatever is typed there is text.
  size_t padded_to = 0;     // Digits, as 00000 gives a postal code.

  static NumberFormat built_in(int64_t id);
  static NumberFormat parse(std::string_view code);

  /// A cell's stored number as a date, a time or a plain number.
  std::string text_of(std::string_view stored, DateSystem system) const;
};

}  // namespace weir::formats
