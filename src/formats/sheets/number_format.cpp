#include "formats/sheets/number_format.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/clock.h"
#include "base/text.h"
#include "formats/typing/dates.h"
#include "formats/typing/numbers.h"

namespace weir::formats {
namespace {

/// Spreadsheets store 17 digits and show 15, which hides the dust that their sums leave: they show
/// 0.30000000000000004 as 0.3. A number that needs all its digits keeps them.
std::string without_dust(double value) {
  std::array<char, 400> buffer{};
  const auto spell = [&](auto... how) {
    return std::string(buffer.begin(),
                       std::to_chars(buffer.begin(), buffer.end(), value, how...).ptr);
  };
  const double shown = to_double(spell(std::chars_format::general, 15)).value_or(value);
  if (std::abs(value) < 1e11 && shown == to_double(spell(std::chars_format::general, 12)))
    value = shown;
  // A long whole number keeps its exponent, which shows that it may have lost digits.
  if (std::abs(value) >= 1e15) return spell(std::chars_format::scientific);
  return std::abs(value) > 1e-15 ? spell(std::chars_format::fixed) : spell();
}

std::string clock_text(double days) {
  const int64_t micros = std::llround(days * 86'400'000) * 1000;
  constexpr int64_t hour = 3600 * micros_per_second;
  return zero_padded(micros / hour, 2) + iso_local_time(micros % hour).substr(13);
}

}  // namespace

NumberFormat NumberFormat::built_in(int64_t id) {
  const auto between = [&](int64_t first, int64_t last) { return id >= first && id <= last; };
  return {.shows_date =
              between(14, 17) || id == 22 || between(27, 31) || between(34, 36) || between(50, 58),
          .shows_time = between(18, 22) || between(32, 33) || between(45, 47),
          .is_elapsed = id == 46,
          .is_text = id == 49};
}

NumberFormat NumberFormat::parse(std::string_view code) {
  NumberFormat format{.is_text = code == "@"};
  if (code.find_first_not_of('0') == std::string_view::npos && code.size() < 40)
    format.padded_to = code.size();
  const std::string lower = ascii_lower(code);
  std::string letters;  // Those that are not quoted, escaped or in brackets.
  for (size_t i = 0; i < lower.size() && lower[i] != ';'; ++i) {
    const char c = lower[i];
    if (c == '"' || c == '[') {
      const size_t end = std::min(lower.find(c == '[' ? ']' : '"', i + 1), lower.size());
      format.is_elapsed = format.is_elapsed ||
                          (c == '[' && end > i + 1 && lower.find_first_not_of("hms", i + 1) == end);
      i = end;
    } else if (c == '\\' || c == '_' || c == '*') {
      ++i;
    } else {
      letters += c;
    }
  }
  if (letters.contains("standard")) return format;  // German for "General".
  format.shows_time = format.is_elapsed || letters.contains('h') || letters.contains('s');
  format.shows_date = letters.contains('y') || letters.contains('d') ||
                      (letters.contains('m') && !format.shows_time);
  return format;
}

std::string NumberFormat::text_of(std::string_view stored, DateSystem system) const {
  const std::optional<double> value = to_double(stored);
  if (!value || !std::isfinite(*value)) return std::string(stored);
  if ((shows_date || shows_time) && *value > -693'000 && *value < 2'958'466) {
    const bool is_clock =
        is_elapsed ||
        (*value < 1 && (!shows_date || (shows_time && system == DateSystem::from_1900)));
    if (is_clock) return *value < 0 ? "-" + clock_text(-*value) : clock_text(*value);
    const Moment moment = serial_moment(*value, system);
    return moment.has_time || shows_time ? iso_local_time(moment.micros)
                                         : iso_date(moment.micros / micros_per_day);
  }
  const bool is_whole = stored.find_first_not_of("0123456789") == std::string_view::npos;
  std::string text = is_whole ? std::string(stored) : without_dust(*value);
  if (is_whole && text.size() < padded_to) text.insert(0, padded_to - text.size(), '0');
  return text;
}

}  // namespace weir::formats
