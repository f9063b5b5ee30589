#include "base/clock.h"

#include <chrono>

#include "base/text.h"

namespace weir {
namespace {

namespace chrono = std::chrono;

template <class Clock>
int64_t milliseconds_on() {
  return chrono::duration_cast<chrono::milliseconds>(Clock::now().time_since_epoch()).count();
}

chrono::year_month_day to_chrono(CivilDate date) {
  return chrono::year(date.year) / date.month / date.day;
}

std::string iso_seconds(int64_t seconds) {
  const int64_t days = floor_divide(seconds, 86'400);
  const int64_t rest = seconds - days * 86'400;
  return fmt("{}T{}:{}:{}", iso_date(days), zero_padded(rest / 3600, 2),
             zero_padded(rest / 60 % 60, 2), zero_padded(rest % 60, 2));
}

}  // namespace

int64_t now_ms() { return milliseconds_on<chrono::system_clock>(); }
int64_t steady_ms() { return milliseconds_on<chrono::steady_clock>(); }

bool is_valid(CivilDate date) { return date.month <= 12 && date.day <= 31 && to_chrono(date).ok(); }

int32_t days_since_epoch(CivilDate date) {
  return static_cast<int32_t>(chrono::sys_days(to_chrono(date)).time_since_epoch().count());
}

CivilDate civil_date(int64_t days) {
  const chrono::year_month_day date{chrono::sys_days(chrono::days(days))};
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day()))};
}

std::string iso_date(int64_t days) {
  const CivilDate date = civil_date(days);
  return fmt("{}-{}-{}", zero_padded(date.year, 4), zero_padded(date.month, 2),
             zero_padded(date.day, 2));
}

std::string iso_local_time(int64_t micros) {
  const int64_t seconds = floor_divide(micros, micros_per_second);
  const int64_t fraction = micros - seconds * micros_per_second;
  if (fraction == 0) return iso_seconds(seconds);
  return fmt("{}.{}", iso_seconds(seconds), without_trailing(zero_padded(fraction, 6), '0'));
}

std::string iso_instant(int64_t milliseconds) {
  const int64_t seconds = floor_divide(milliseconds, 1000);
  return fmt("{}.{}Z", iso_seconds(seconds), zero_padded(milliseconds - seconds * 1000, 3));
}

}  // namespace weir
