#include "formats/typing/value_reader.h"

#include <algorithm>
#include <cmath>

#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "formats/typing/dates.h"

namespace weir::formats {
namespace {

std::string decimal_to_hold(const Numeral& number) {
  const Numeral::Size size = number.size();
  const int scale = std::max(size.scale, 2);
  return size.whole + scale > 38 ? "string"
                                 : fmt("decimal({},{})", size.whole + scale > 18 ? 38 : 18, scale);
}

}  // namespace

Result<bool> ValueReader::boolean(std::string_view text) const {
  if (equal_ignoring_case(text, "true")) return true;
  if (equal_ignoring_case(text, "false")) return false;
  if (origin_ == Origin::guessed) return not_of_type();
  const std::string word = ascii_lower(text);
  if (word == "t" || word == "yes" || word == "y" || word == "on" || word == "1") return true;
  if (word == "f" || word == "no" || word == "n" || word == "off" || word == "0") return false;
  return not_of_type();
}

int64_t ValueReader::largest_integer() const {
  switch (type_.kind) {
    case TypeKind::tinyint: return INT8_MAX;
    case TypeKind::smallint: return INT16_MAX;
    case TypeKind::integer: return INT32_MAX;
    default: return INT64_MAX;
  }
}

Result<int64_t> ValueReader::integer(std::string_view text) const {
  const Numeral number = WEIR_TRY(numeral(text));
  const std::optional<Int128> value = to_scaled(number.plain, 38, 0);
  if (number.size().scale > 0 || (!number.is_integer && origin_ == Origin::guessed))
    return outgrows(fmt("is not a whole number, as {} needs", to_string(type_)),
                    decimal_to_hold(number));
  // A spreadsheet shows a long id as 1.23457E+15, and saves it that way, without its last digits.
  if (number.has_exponent && origin_ == Origin::inferred && number.size().whole > 11)
    return refuse("has an exponent, so it may have lost digits", "double");
  if (!value || *value > largest_integer() || *value < -largest_integer() - 1) {
    return outgrows(fmt("is out of range for {}", to_string(type_)),
                    type_.kind == TypeKind::bigint ? "string" : "bigint");
  }
  WEIR_TRY(check_spelling(number));
  return static_cast<int64_t>(*value);
}

Result<double> ValueReader::real(std::string_view text) const {
  if (const auto special = read_non_finite(text)) return *special;
  const Numeral number = WEIR_TRY(numeral(text));
  const std::optional<double> value = to_double(number.plain);
  if (origin_ != Origin::declared && value && !number.survives_double()) {
    return outgrows("has more digits than a double keeps",
                    number.has_exponent ? "string" : decimal_to_hold(number));
  }
  if (origin_ != Origin::declared && type_.kind == TypeKind::real && !number.survives_float())
    return outgrows("has more digits than a float keeps", "double");
  // The largest float is printed as 3.4028235e38, which lies above it but rounds to it.
  constexpr double first_beyond_float = 0x1.ffffffp127;
  if (!value || (type_.kind == TypeKind::real && std::abs(*value) >= first_beyond_float))
    return refuse(fmt("is out of range for {}", to_string(type_)));
  WEIR_TRY(check_spelling(number));
  return *value;
}

Result<Int128> ValueReader::decimal(std::string_view text) const {
  const Numeral number = WEIR_TRY(numeral(text));
  const std::optional<Int128> value = to_scaled(number.plain, type_.size, type_.scale);
  if (!value) {
    return outgrows(fmt("does not fit {}, which has {} before the point and {} after it",
                        to_string(type_), count_of(type_.size - type_.scale, "digit"), type_.scale),
                    decimal_to_hold(number));
  }
  WEIR_TRY(check_spelling(number));
  return *value;
}

Status ValueReader::check_spelling(const Numeral& number) const {
  if (!request_.is_identity || origin_ == Origin::declared) return {};
  if (origin_ == Origin::inferred && form_ == Form::exact) return {};
  const Numeral::Size size = number.size();
  const int usual_scale = type_.kind == TypeKind::decimal ? type_.scale : size.scale;
  const bool is_usual = type_.is_integer() ? number.is_plain_integer()
                                           : !number.has_plus && !number.has_exponent &&
                                                 size.written_scale == usual_scale;
  if (is_usual) return {};
  return fail(
      ErrorKind::wrong_guess,
      fmt("is a key, and as {} it would equal one that is written differently", to_string(type_)),
      fmt("If they are the same key, pass --type {}; if not, --type {}.",
          type_flag(to_string(type_)), type_flag("string")));
}

Result<Moment> ValueReader::written_moment(std::string_view text) const {
  if (const auto serial = read_serial(text, notation_.decimal_mark)) {
    if (notation_.date_serials) return serial_moment(*serial, *notation_.date_serials);
    Error error = not_of_type().error();
    if (is_usual_serial(*serial))
      error.fix =
          "If it is a spreadsheet's count of days, pass --date-serials 1900, or 1904 for an old "
          "Mac workbook. " +
          error.fix;
    return fail(error);
  }
  const DateOrder order = notation_.date_order.value_or(DateOrder::day_first);
  const std::optional<Moment> moment = read_moment(text, order, notation_.century_from);
  if (!moment || (moment->uses_order && !notation_.date_order)) {
    const bool day_first = order == DateOrder::day_first;
    const DateOrder other = day_first ? DateOrder::month_first : DateOrder::day_first;
    if (!moment && !read_moment(text, other, notation_.century_from)) return not_of_type();
    return fail(ErrorKind::wrong_guess,
                notation_.date_order
                    ? fmt("is not a {} date", day_first ? "day-first" : "month-first")
                    : "is in a column that does not show whether day or month comes first",
                "Say which with --date-order day-first or --date-order month-first.");
  }
  if (moment->lacks_century) {
    return needs("has a year of two digits, whose century is not plain",
                 "Give the earliest year that it can mean, as in --century-from 1930.");
  }
  if (moment->has_nanos && request_.is_identity) {
    return refuse("is a key with nanoseconds, and without them two keys could become one");
  }
  if (moment->has_nanos && !notation_.truncates_nanos) {
    return needs(fmt("has nanoseconds, which a {} does not keep", to_string(type_)),
                 "To drop them, pass --truncate-nanos. To keep them, make the column a string.");
  }
  return *moment;
}

Result<int64_t> ValueReader::moment(std::string_view text) const {
  const Result<Moment> moment = written_moment(text);
  if (!moment) return fail(moment.error());
  if (type_.kind == TypeKind::date) {
    const bool is_midnight = moment->micros % micros_per_day == 0 && !moment->has_offset;
    if (!is_midnight || (moment->has_time && origin_ == Origin::guessed)) {
      return outgrows("has a time, which a date cannot hold",
                      moment->has_offset ? "timestamptz" : "timestamp");
    }
    return moment->micros / micros_per_day;
  }
  WEIR_TRY(check_offset(*moment));
  return moment->micros;
}

Status ValueReader::check_offset(const Moment& moment) const {
  const bool is_instant = type_.kind == TypeKind::timestamptz;
  if (moment.has_offset == is_instant) return {};
  if (!is_instant && notation_.converts_to_utc && origin_ != Origin::guessed) return {};
  if (origin_ != Origin::declared) {
    return refuse(moment.has_offset ? "has an offset, and the column's other times have none"
                                    : "has no offset, and the column's other times have one",
                  "timestamptz");
  }
  if (!moment.is_shifted) return {};
  return needs(
      "has an offset, which a timestamp does not keep",
      "To store the time in UTC, pass --convert-to-utc, or make the column a timestamptz.");
}

Result<Numeral> ValueReader::numeral(std::string_view text) const {
  Result<Numeral> number = bare_numeral(text);
  if (number) return number;
  if (read_non_finite(text)) return outgrows(fmt("is not a valid {}", to_string(type_)), "double");
  const std::optional<Amount> amount = read_amount(text);
  if (!amount) return number;
  const std::string& usual = request_.currency;
  if (usual.empty() ? origin_ == Origin::declared
                    : amount->currency == usual || amount->currency.empty())
    return bare_numeral(amount->number);
  return fail(ErrorKind::wrong_guess,
              usual.empty() ? fmt("is not a valid {}", to_string(type_))
                            : fmt("is in another currency than the column's {}", usual),
              fmt("To load such amounts without their currency, pass --type {}.",
                  type_flag(to_string(type_))));
}

Result<Numeral> ValueReader::bare_numeral(std::string_view text) const {
  const bool point = notation_.decimal_mark != DecimalMark::comma;
  std::optional<Numeral> number =
      read_numeral(text, point ? DecimalMark::point : DecimalMark::comma);
  const bool unsettled = !notation_.decimal_mark &&
                         (text.contains(',') || (notation_.doubts_points && text.contains('.')));
  if ((!number || unsettled) &&
      read_numeral(text, point ? DecimalMark::comma : DecimalMark::point)) {
    return fail(ErrorKind::wrong_guess,
                number ? fmt("could have a decimal {} or a thousands separator",
                             text.contains(',') ? "comma" : "point")
                       : fmt("is not a number with a decimal {}", point ? "point" : "comma"),
                "Say how numbers are written with --decimal-mark comma or --decimal-mark point.");
  }
  if (!number) return not_of_type();
  const bool could_be_id = number->has_bare_exponent && form_ != Form::exact &&
                           (type_.is_integer() || !number->is_short_power());
  if ((number->is_code || could_be_id) && origin_ != Origin::declared)
    return outgrows(fmt("looks like a code, whose form {} would lose", to_string(type_)), "string");
  if (number->is_spaced && type_.is_integer() && origin_ != Origin::declared) {
    return needs("has spaces, as a phone number would",
                 fmt("If it is a number, pass --type {}.", type_flag(to_string(type_))));
  }
  return *std::move(number);
}

std::string ValueReader::type_flag(std::string_view type) const {
  return shell_word(request_.type_argument ? request_.type_argument(type)
                                           : fmt("{}={}", request_.column.name, type));
}

std::unexpected<Error> ValueReader::needs(std::string problem, std::string fix) const {
  return fail(origin_ == Origin::guessed ? ErrorKind::wrong_guess : ErrorKind::bad_data,
              std::move(problem), std::move(fix));
}

std::unexpected<Error> ValueReader::refuse(std::string problem,
                                           std::string_view better_type) const {
  return needs(std::move(problem),
               fmt("Correct the value, or give the column another type: with --type {} in a new "
                   "pipeline, and else with `weir table retype`.",
                   type_flag(better_type)));
}

std::unexpected<Error> ValueReader::outgrows(std::string problem,
                                             std::string_view better_type) const {
  std::unexpected<Error> failure = refuse(std::move(problem), better_type);
  if (origin_ == Origin::inferred) failure.error().kind = ErrorKind::wrong_guess;
  return failure;
}

std::unexpected<Error> ValueReader::not_of_type() const {
  return refuse(fmt("is not a valid {}", to_string(type_)));
}

}  // namespace weir::formats
