#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/read_options.h"

namespace weir::formats {

/// A date, perhaps with a time, as someone wrote it.
struct Moment {
  int64_t micros = 0;  // Since 1970; in UTC where an offset was given. Finer digits are dropped.
  bool has_time = false;
  bool has_offset = false;
  /// Whether it was written like 01/02/2024, so that the date order mattered.
  bool uses_order = false;
  bool has_short_year = false;         // Of two digits.
  bool could_start_with_year = false;  // As 24/01/31 could.
  /// Such a year, which nothing places in a century. `micros` is then only a guess.
  bool lacks_century = false;
  bool has_nanos = false;   // Digits beyond the microsecond that are not zero.
  bool is_shifted = false;  // By an offset that is not zero.
};

/// Dates: 2024-01-31, 2024/01/31, 31.01.2024, 31/01/2024 or 1/31/2024 by `order`, 31 Jan 2024,
/// Jan 31, 2024, 1/31/24, 31-Jan-24, 31.01.24. A time may follow, with seconds, a fraction, AM or
/// PM, and Z, UTC or an offset.
///
/// A year of two digits lies in the hundred years from `century_from`. Without that, it is placed
/// only if it falls within the last 30 years or the next 10.
std::optional<Moment> read_moment(std::string_view text, DateOrder order,
                                  std::optional<int64_t> century_from = std::nullopt);

/// MySQL's 0000-00-00, with or without a time of zeros, which means that there is no date.
bool is_zero_date(std::string_view text);

/// A spreadsheet's count of days, with any time as its fraction, up to the year 9999.
std::optional<double> read_serial(std::string_view text, std::optional<DecimalMark> mark);
/// To the millisecond, which is all that a spreadsheet keeps.
Moment serial_moment(double serial, DateSystem system);
/// Whether it falls between about 1927 and 2100.
constexpr bool is_usual_serial(double serial) { return serial >= 10'000 && serial < 73'000; }

/// The usual cases, quickly: "2024-01-31", and that followed by " 08:00:00" or "T08:00:00" and a
/// fraction of up to six digits.
bool read_iso_date(std::string_view text, int32_t& days);
bool read_iso_time(std::string_view text, int64_t& micros);

}  // namespace weir::formats
