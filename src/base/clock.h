#pragma once

#include <cstdint>
#include <string>

namespace weir {

constexpr int64_t micros_per_second = 1'000'000;
constexpr int64_t micros_per_day = 86'400 * micros_per_second;

/// Milliseconds since 1970 on the wall clock.
int64_t now_ms();

/// Milliseconds on a clock that never jumps, for deadlines.
int64_t steady_ms();

struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;
};

/// Division that rounds down, as dates before 1970 need. Requires `divisor > 0`.
constexpr int64_t floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

bool is_valid(CivilDate date);
int32_t days_since_epoch(CivilDate date);
CivilDate civil_date(int64_t days);

/// "2024-01-31"
std::string iso_date(int64_t days);

/// "2024-01-31T08:00:00", with a fraction only where there is one.
std::string iso_local_time(int64_t micros);

/// "2024-01-31T08:00:00.000Z"
std::string iso_instant(int64_t milliseconds);

}  // namespace weir
