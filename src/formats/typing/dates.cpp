#include "formats/typing/dates.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "base/clock.h"
#include "base/text.h"
#include "formats/typing/numbers.h"

namespace weir::formats {
namespace {

/// Reads a text from the front. After a mismatch it stays `failed`, so checks can come last.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool failed() const { return failed_; }
  bool at_end() const { return rest_.empty(); }
  char peek() const { return rest_.empty() ? '\0' : rest_[0]; }
  size_t digits_ahead() const { return std::ranges::find_if_not(rest_, is_digit) - rest_.begin(); }
  void require(bool condition) { failed_ = failed_ || !condition; }

  bool take(std::string_view word) {
    if (!equal_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  /// The next character if it is one of `letters`, else NUL.
  char take_one_of(std::string_view letters) {
    const char next = peek();
    if (!letters.contains(next)) return '\0';
    rest_.remove_prefix(1);
    return next;
  }

  int number(size_t fewest, size_t most) {
    const size_t count = std::min(digits_ahead(), most);
    require(count >= fewest);
    int value = 0;
    for (const char digit : rest_.substr(0, count)) value = value * 10 + (digit - '0');
    rest_.remove_prefix(count);
    return value;
  }

  int month_by_name() {
    constexpr std::array<std::string_view, 12> names = {
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    for (size_t i = 0; i < names.size(); ++i) {
      if (take(names[i]) || take(names[i].substr(0, 3))) return static_cast<int>(i) + 1;
    }
    failed_ = true;
    return 0;
  }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

int full_year(int short_year, std::optional<int64_t> century_from, Moment& moment) {
  constexpr int years_back = 30;
  constexpr int years_ahead = 10;
  const int this_year = civil_date(now_ms() / (micros_per_day / 1000)).year;
  const auto first = static_cast<int>(century_from.value_or(this_year - years_back));
  const int year = first + (short_year + 100 - first % 100) % 100;
  moment.lacks_century = !century_from && year > this_year + years_ahead;
  return year;
}

CivilDate read_date(Cursor& in, DateOrder order, std::optional<int64_t> century_from,
                    Moment& moment) {
  CivilDate date;
  if (!is_digit(in.peek())) {
    date.month = in.month_by_name();
    in.require(in.take(" "));
    date.day = in.number(1, 2);
    in.require(in.take(", ") || in.take(" "));
    date.year = in.number(4, 4);
    return date;
  }
  const size_t first_digits = in.digits_ahead();
  const bool year_first = first_digits == 4;
  const int first = year_first ? in.number(4, 4) : in.number(1, 2);
  const char separator = in.take_one_of("-/. ");
  const bool month_named = is_ascii_letter(in.peek());
  const int second = month_named ? in.month_by_name() : in.number(1, 2);
  in.require(separator != '\0' && (month_named || separator != ' ') && in.take({&separator, 1}));
  if (year_first) return {.year = first, .month = second, .day = in.number(1, 2)};

  moment.has_short_year = in.digits_ahead() == 2 && (month_named || separator != '-');
  date = {.year = in.number(moment.has_short_year ? 2 : 4, 4), .month = second, .day = first};
  if (moment.has_short_year) {
    moment.could_start_with_year =
        first_digits == 2 && second <= 12 && date.year >= 1 && date.year <= 31;
    date.year = full_year(date.year, century_from, moment);
    // 10.11.12 is as likely a version.
    moment.lacks_century |= !century_from && separator == '.' && !month_named;
  }
  moment.uses_order = !month_named && separator != '.';
  if (moment.uses_order && order == DateOrder::month_first) std::swap(date.day, date.month);
  return date;
}

int64_t read_time_of_day(Cursor& in, Moment& moment) {
  int hour = in.number(1, 2);
  in.require(in.take(":"));
  const int minute = in.number(2, 2);
  const bool has_seconds = in.take(":");
  const int second = has_seconds ? in.number(2, 2) : 0;
  int64_t fraction = 0;
  if (has_seconds && in.take_one_of(".,") != '\0') {
    const size_t digits = std::min<size_t>(in.digits_ahead(), 6);
    fraction = in.number(1, 6);
    for (size_t i = digits; i < 6; ++i) fraction *= 10;
    moment.has_nanos = in.number(0, 6) != 0;
  }
  const bool afternoon = in.take(" pm") || in.take("pm") || in.take("\u202Fpm");
  if (afternoon || in.take(" am") || in.take("am") || in.take("\u202Fam")) {
    in.require(hour >= 1 && hour <= 12);
    hour = hour % 12 + (afternoon ? 12 : 0);
  }
  in.require(hour < 24 && minute < 60 && second < 60);
  return (hour * 3600 + minute * 60 + second) * micros_per_second + fraction;
}

int64_t read_offset(Cursor& in) {
  in.take(" ");
  if (in.take("z") || ((in.take("utc") || in.take("gmt")) && in.at_end())) return 0;
  const char sign = in.take_one_of("+-");
  const int hours = in.number(2, 2);
  const int minutes = in.take(":") || !in.at_end() ? in.number(2, 2) : 0;
  in.require(sign != '\0' && hours <= 18 && minutes < 60);
  return (hours * 3600 + minutes * 60) * micros_per_second * (sign == '-' ? -1 : 1);
}

/// Over 99 unless both are digits.
unsigned two_digits(std::string_view text, size_t at) {
  const unsigned tens = static_cast<unsigned char>(text[at]) - '0';
  const unsigned ones = static_cast<unsigned char>(text[at + 1]) - '0';
  return tens < 10 && ones < 10 ? tens * 10 + ones : 100;
}

}  // namespace

std::optional<Moment> read_moment(std::string_view text, DateOrder order,
                                  std::optional<int64_t> century_from) {
  Cursor in(text);
  Moment moment;
  const CivilDate date = read_date(in, order, century_from, moment);
  if (in.failed() || !is_valid(date)) return std::nullopt;
  moment.micros = days_since_epoch(date) * micros_per_day;
  moment.has_time = in.take("t") || in.take(", ") || in.take(" ");
  if (moment.has_time) moment.micros += read_time_of_day(in, moment);
  moment.has_offset = moment.has_time && !in.at_end();
  const int64_t offset = moment.has_offset ? read_offset(in) : 0;
  moment.micros -= offset;
  moment.is_shifted = offset != 0;
  if (in.failed() || !in.at_end()) return std::nullopt;
  return moment;
}

bool is_zero_date(std::string_view text) {
  return text.starts_with("0000-00-00") &&
         text.find_first_not_of("0:. T", 10) == std::string_view::npos;
}

std::optional<double> read_serial(std::string_view text, std::optional<DecimalMark> mark) {
  if (text.find_first_not_of(mark == DecimalMark::comma ? "0123456789," : "0123456789.") !=
      std::string_view::npos)
    return std::nullopt;
  const std::optional<double> serial = to_double(replace_all(text, ",", "."));
  return serial && *serial >= 1 && *serial < 2'957'000 ? serial : std::nullopt;
}

Moment serial_moment(double serial, DateSystem system) {
  // The 1900 system counts a 29 February 1900, which never was.
  const int first_day = system == DateSystem::from_1904 ? -24'107 : -25'569 + (serial < 61 ? 1 : 0);
  const int64_t micros = std::llround(serial * 86'400'000) * 1000 + first_day * micros_per_day;
  return {.micros = micros, .has_time = micros % micros_per_day != 0};
}

bool read_iso_date(std::string_view text, int32_t& days) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
  const unsigned century = two_digits(text, 0);
  const unsigned year = two_digits(text, 2);
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(century * 100 + year)),
                                         std::chrono::month(two_digits(text, 5)),
                                         std::chrono::day(two_digits(text, 8)));
  if (century > 99 || year > 99 || !date.ok()) return false;
  days = static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
  return true;
}

bool read_iso_time(std::string_view text, int64_t& micros) {
  int32_t days = 0;
  if (text.size() < 19 || text.size() == 20 || text.size() > 26 || text[13] != ':' ||
      text[16] != ':' || (text[10] != ' ' && text[10] != 'T') ||
      (text.size() > 19 && text[19] != '.') || !read_iso_date(text.substr(0, 10), days)) {
    return false;
  }
  const unsigned hour = two_digits(text, 11);
  const unsigned minute = two_digits(text, 14);
  const unsigned second = two_digits(text, 17);
  if (hour > 23 || minute > 59 || second > 59) return false;
  int64_t fraction = 0;
  for (size_t at = 20; at < 26; ++at) {
    const char digit = at < text.size() ? text[at] : '0';
    if (!is_digit(digit)) return false;
    fraction = fraction * 10 + (digit - '0');
  }
  micros =
      days * micros_per_day + (hour * 3600 + minute * 60 + second) * micros_per_second + fraction;
  return true;
}

}  // namespace weir::formats
