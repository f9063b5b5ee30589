#include "api/times.h"

#include "base/age.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "formats/typing/dates.h"

namespace weir::api {

Result<int64_t> parse_time(std::string_view text) {
  if (const auto age = parse_age(text)) return now_ms() - *age;
  const auto moment = formats::read_moment(trim(text), formats::DateOrder::day_first);
  if (moment && !moment->uses_order) return floor_divide(moment->micros, 1000);
  return fail(ErrorKind::usage, fmt("{} is not a time", in_quotes(text)),
              "Write it like 2024-01-31 or 2024-01-31T08:00:00Z, or as an age such as 2h.");
}

}  // namespace weir::api
