#include "base/age.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/wording.h"

namespace weir {

Result<int64_t> parse_age(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, int64_t>, 5> units = {
      {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86'400}, {"weeks", 604'800}}};
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  const std::string_view unit = trim(text.substr(digits.size()));
  const int64_t count = parse_integer(digits).value_or(-1);
  if (count == 0 && unit.empty()) return 0;
  for (const auto& [name, seconds] : units) {
    if (count >= 0 && count < 1'000'000'000 && !unit.empty() && name.starts_with(unit))
      return count * seconds * 1000;
  }
  return fail(ErrorKind::usage, fmt("{} is not an age", in_quotes(text)),
              "Write a number and a unit, such as 90s, 15m, 12h, 7d or 4w.");
}

}  // namespace weir
