#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace weir::formats {

enum class DecimalMark { point, comma };
enum class DateOrder { day_first, month_first };

/// How numbers and dates are written. Where one is unset, only values that cannot be misread are
/// accepted; a lone point is a decimal point.
struct Notation {
  std::optional<DecimalMark> decimal_mark;
  std::optional<DateOrder> date_order;

  bool operator==(const Notation&) const = default;
};

/// What is known about CSV files before they are read. The rest is worked out from their content.
struct CsvOptions {
  std::optional<char> delimiter;
  /// A pipeline's usual delimiter gives way where a file plainly has another.
  bool insist_on_delimiter = false;
  bool header = true;
  bool quotes = true;
  std::optional<std::string> encoding;
  std::optional<int64_t> skip_rows;  // Lines above the header.
  Notation notation;

  bool operator==(const CsvOptions&) const = default;
};

/// One ASCII character, `\t`, or a name such as "tab" or "semicolon".
Result<char> parse_delimiter(std::string_view text);

/// "commas", "tabs" and so on.
std::string delimiter_name(char delimiter);

}  // namespace weir::formats
