#include "taps/api/window.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <tuple>

#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/wording.h"
#include "taps/api/exact_json.h"

namespace weir::taps {
namespace {

constexpr size_t digest_size = 16;
constexpr int64_t seconds_per_day = 86'400;

/// A number of any length, or a time as its seconds since the year 0.
struct Magnitude {
  bool is_time = false;
  bool is_negative = false;
  std::string whole;     // Without leading zeros.
  std::string fraction;  // Without trailing ones.
};

struct WrittenTime {
  int64_t local_seconds = 0;
  int64_t offset_seconds = 0;
  std::string clock;  // With the letter before it. Empty for a date alone.
  std::string fraction;
};

std::optional<WrittenTime> written_time(const std::string& text) {
  static const RE2 form(
      R"((\d{4})-(\d\d)-(\d\d)(?:([Tt ]\d\d:\d\d(?::\d\d)?)(?:[.,](\d+))?\s*(?:[Zz]|UTC|([+-]\d\d):?(\d\d)?)?)?)");
  CivilDate date;
  WrittenTime time;
  std::string hours;
  std::string minutes;
  if (!RE2::FullMatch(text, form, &date.year, &date.month, &date.day, &time.clock, &time.fraction,
                      &hours, &minutes) ||
      !is_valid(date))
    return std::nullopt;
  const auto two_digits = [](const std::string& digits, size_t at) {
    return at < digits.size() ? parse_integer(digits.substr(at, 2)).value_or(0) : 0;
  };
  time.local_seconds = days_since_epoch(date) * seconds_per_day + two_digits(time.clock, 1) * 3600 +
                       two_digits(time.clock, 4) * 60 + two_digits(time.clock, 7);
  time.offset_seconds = (two_digits(hours, 1) * 3600 + two_digits(minutes, 0) * 60) *
                        (hours.starts_with('-') ? -1 : 1);
  return time;
}

std::optional<Magnitude> magnitude_of(const std::string& text) {
  static const RE2 number(R"((-?)0*(\d*?\d)(?:\.(\d+))?(?:[eE]\+?(-?\d\d?))?)");
  Magnitude size;
  std::string sign;
  std::string exponent;
  if (const auto time = written_time(text)) {
    constexpr int64_t before_1970 = 720'000 * seconds_per_day;
    size = {true, false, std::to_string(before_1970 + time->local_seconds - time->offset_seconds),
            time->fraction};
  } else if (RE2::FullMatch(text, number, &sign, &size.whole, &size.fraction, &exponent)) {
    size.is_negative = !sign.empty();
  } else {
    return std::nullopt;
  }
  if (const int64_t shift = parse_integer(exponent).value_or(0); shift != 0) {
    const std::string zeros(100, '0');
    const std::string digits = zeros + size.whole + size.fraction + zeros;
    const auto point = static_cast<size_t>(std::ssize(zeros) + std::ssize(size.whole) + shift);
    size.whole = digits.substr(0, point);
    size.fraction = digits.substr(point);
  }
  size.whole.erase(0, size.whole.find_first_not_of('0'));
  size.fraction.resize(without_trailing(size.fraction, '0').size());
  return size;
}

uint64_t digest_number(std::string_view digest) {
  uint64_t number = 0;
  std::from_chars(digest.data(), digest.data() + digest.size(), number, 16);
  return number;
}

std::string record_digest(std::string_view text) {
  Fingerprint digest;
  digest.add(text);
  return digest.hex().substr(0, digest_size);
}

bool is_before(const Json& value, const Json& bound) {
  return !bound.is_null() && compare_positions(plain_text(value), plain_text(bound)) < 0;
}

}  // namespace

Window::Window(const Resource& resource, const Json& state) : resource_(resource) {
  if (!resource.cursor) return;
  const auto member = [&](const char* name) { return state.contains(name) ? state[name] : Json(); };
  highest_ = state.is_object() ? member("value") : state;
  since_ = state.contains("since") ? member("since") : highest_;
  if (since_.is_null()) since_ = resource.cursor->start;
  next_since_ = since_;
  const Json seen = member("seen");
  for (const Json& entry : seen) {
    if (!entry.is_array() || entry.size() != 2) continue;
    const std::string& digests = seen_[plain_text(entry[0])] = plain_text(entry[1]);
    for (size_t at = 0; at < digests.size(); at += digest_size)
      known_.insert(digest_number(std::string_view(digests).substr(at, digest_size)));
  }
}

Result<bool> Window::admit(const Json& record) {
  if (!resource_.cursor) {
    if (resource_.key.empty() && !record.contains("id")) return true;
    return known_.insert(digest_number(WEIR_TRY(identity_of(record, {})))).second;
  }
  const Json* value = value_at(record, resource_.cursor->field);
  if (value == nullptr || value->is_null() || value->is_structured() || value->is_boolean()) {
    return fail(ErrorKind::bad_data,
                fmt("a record has no number or text at {}", in_quotes(resource_.cursor->field)),
                fmt("Nothing was loaded. Have {}.cursor.field name one that every record has.",
                    resource_.path));
  }
  if (is_before(*value, since_)) return false;
  const std::string digest = WEIR_TRY(identity_of(record, *value));
  if (!known_.insert(digest_number(digest)).second) return false;
  if (!is_before(*value, highest_)) highest_ = *value;
  seen_[plain_text(*value)] += digest;
  if (seen_.size() >= forget_at_) WEIR_TRY(forget_old());
  return true;
}

Result<std::string> Window::identity_of(const Json& record, const Json& value) {
  if (!resource_.key.empty()) {
    std::string key = exact_text(value);
    for (const std::string& field : resource_.key) {
      const Json* part = value_at(record, field);
      if (part == nullptr || part->is_null()) {
        return fail(ErrorKind::bad_data, fmt("a record has no {}", in_quotes(field)),
                    fmt("Nothing was loaded. Check {}.key.", resource_.path));
      }
      key += "\n" + exact_text(*part, true);
    }
    return record_digest(key);
  }
  const std::string whole = record_digest(exact_text(record, true));
  // Records that have no id may well be alike, and each is then a row of its own.
  const int64_t copy = record.contains("id") ? 0 : copies_[digest_number(whole)]++;
  return copy == 0 ? whole : record_digest(fmt("{} {}", whole, copy));
}

Status Window::forget_old() {
  // It never goes back, since the records before it are not remembered.
  const Json since = WEIR_TRY(stepped_back(highest_, resource_.cursor->look_back));
  if (!is_before(since, next_since_)) next_since_ = since;
  std::erase_if(seen_, [&](const auto& entry) { return is_before(entry.first, next_since_); });
  forget_at_ = std::max(forget_at_, 2 * seen_.size());
  return {};
}

Result<Json> Window::state() {
  if (highest_.is_null()) return Json();
  WEIR_TRY(forget_old());
  Json seen = Json::array();
  for (const auto& [value, digests] : seen_) seen.push_back(Json::array({value, digests}));
  return Json{{"value", highest_}, {"since", next_since_}, {"seen", std::move(seen)}};
}

int compare_positions(const std::string& a, const std::string& b) {
  const auto first = magnitude_of(a);
  const auto second = magnitude_of(b);
  if (!first || !second || first->is_time != second->is_time) return a.compare(b);
  if (first->is_negative != second->is_negative) return first->is_negative ? -1 : 1;
  const auto digits = [](const Magnitude& size) {
    return std::tuple(size.whole.size(), size.whole, size.fraction);
  };
  if (digits(*first) == digits(*second)) return 0;
  return (digits(*first) < digits(*second)) != first->is_negative ? -1 : 1;
}

Result<Json> stepped_back(const Json& value, int64_t amount) {
  if (amount == 0) return value;
  const std::string text = plain_text(value);
  if (const auto time = written_time(text)) {
    const int64_t seconds =
        std::max(time->local_seconds - amount, std::min<int64_t>(time->local_seconds, 0));
    std::string earlier = iso_local_time(seconds * micros_per_second);
    const size_t length = std::string_view("2024-01-31").size() + time->clock.size();
    earlier.resize(length);
    if (!time->clock.empty()) earlier[length - time->clock.size()] = time->clock.front();
    return Json(earlier + text.substr(length));
  }
  const size_t point = std::min(text.find('.'), text.size());
  const auto whole = parse_integer(text.substr(0, point));
  if (!whole || *whole < 0 || text.find_first_of("eE") != std::string::npos) {
    return fail(
        ErrorKind::bad_data, fmt("cannot look back from {}", in_quotes(text)),
        "Nothing was loaded. lookBack needs a cursor that is a number or an ISO 8601 time.");
  }
  const std::string earlier =
      *whole < amount ? "0" : fmt("{}{}", *whole - amount, text.substr(point));
  return value.is_string() ? Json(earlier) : WEIR_TRY(parse_exact(earlier));
}

}  // namespace weir::taps
