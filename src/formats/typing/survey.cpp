#include "formats/typing/survey.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "formats/typing/dates.h"

namespace weir::formats {

void NumberFacts::add(const Numeral& number, Form form) {
  const Numeral::Size own = number.size();
  const bool could_be_id = number.has_bare_exponent && form != Form::exact;
  NumberFacts one{.count = 1,
                  .size = own,
                  .any_code = number.is_code || (could_be_id && !number.is_short_power()),
                  .any_spaced = number.is_spaced,
                  .any_fraction = !number.is_integer,
                  .any_exponent = number.has_exponent,
                  .any_bare_exponent = could_be_id,
                  .any_measured = !number.is_integer && !could_be_id,
                  .any_other_spelling = !number.is_plain_integer(),
                  .any_beyond_float = any_beyond_float || !number.survives_float(),
                  .any_beyond_double = any_beyond_double || !number.survives_double()};
  if (own.whole > 9 && own.scale == 0) {
    const std::optional<Int128> value = to_scaled(number.plain, 38, 0);
    one.any_beyond_int = !value || *value > INT32_MAX || *value < INT32_MIN;
    one.any_beyond_bigint = !value || *value > INT64_MAX || *value < INT64_MIN;
  }
  merge(one);
}

void NumberFacts::merge(const NumberFacts& other) {
  count += other.count;
  are_all_values &= other.are_all_values;
  size = {std::max(size.whole, other.size.whole), std::max(size.scale, other.size.scale),
          std::max(size.written_scale, other.size.written_scale)};
  for (const auto fact :
       {&NumberFacts::any_code, &NumberFacts::any_spaced, &NumberFacts::any_fraction,
        &NumberFacts::any_exponent, &NumberFacts::any_bare_exponent, &NumberFacts::any_measured,
        &NumberFacts::any_non_finite, &NumberFacts::any_other_spelling,
        &NumberFacts::any_beyond_int, &NumberFacts::any_beyond_bigint,
        &NumberFacts::any_beyond_float, &NumberFacts::any_beyond_double, &NumberFacts::any_refused})
    this->*fact |= other.*fact;
}

void TimeFacts::merge(const TimeFacts& other) {
  count += other.count;
  for (size_t order = 0; order < 2; ++order) {
    are_all_values.at(order) &= other.are_all_values.at(order);
    any_refused.at(order) |= other.any_refused.at(order);
  }
  for (const auto fact :
       {&TimeFacts::any_ordered, &TimeFacts::any_year_last, &TimeFacts::any_without_century,
        &TimeFacts::any_time, &TimeFacts::any_past_midnight, &TimeFacts::any_nanos,
        &TimeFacts::any_offset, &TimeFacts::any_without_offset})
    this->*fact |= other.*fact;
}

std::optional<DateOrder> TimeFacts::proven_order() const {
  if (are_all_values[0] == are_all_values[1] || !any_year_last) return std::nullopt;
  return are_all_values[0] ? DateOrder::day_first : DateOrder::month_first;
}

bool TimeFacts::is_order_ambiguous() const {
  const auto [day_first, month_first] = are_all_values;
  return any_ordered && (any_year_last ? day_first && month_first : day_first || month_first);
}

void ColumnFacts::merge(const ColumnFacts& later) {
  numbers.merge(later.numbers);
  times.merge(later.times);
  for (const std::string& currency : later.currencies) {
    if (currencies.size() < 2) currencies.insert(currency);
  }
  typed += later.typed;
  misfits += later.misfits;
  percentages += later.percentages;
  if (!first_misfit) first_misfit = later.first_misfit;
  any_text |= later.any_text;
  any_marked_as_text |= later.any_marked_as_text;
  any_brackets |= later.any_brackets;
  all_boolean &= later.all_boolean;
  all_serials &= later.all_serials;
  lacks_mark |= later.lacks_mark;
}

void MarkEvidence::merge(const MarkEvidence& other) {
  point |= other.point;
  comma |= other.comma;
  only_pairs &= other.only_pairs;
  any_doubtful |= other.any_doubtful;
  any_doubtful_price |= other.any_doubtful_price;
}

bool ColumnSurvey::add(std::string_view text, Form form) {
  text = trim_value(text);
  facts_.any_text |= !text.empty();
  if (is_null_word(text)) return false;
  if (read_non_finite(text)) {  // Fits a double, but proves nothing: Nan is also a name.
    for (NumberFacts& numbers : numbers_) numbers.any_non_finite = true;
    facts_.times.are_all_values = {};
    facts_.all_boolean = false;
    return false;
  }
  const bool is_boolean = equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false");
  const bool is_number = add_number(text, form);
  if (is_number) facts_.times.are_all_values = {};
  const bool is_moment = !is_number && add_moment(text);
  facts_.all_boolean &= is_boolean;
  facts_.any_marked_as_text |= form == Form::string;
  const DecimalMark mark = text.contains(',') ? DecimalMark::comma : DecimalMark::point;
  facts_.all_serials =
      facts_.all_serials && is_number && is_usual_serial(read_serial(text, mark).value_or(0));
  if (is_boolean || is_number || is_moment) {
    ++facts_.typed;
    return false;
  }
  if (text.ends_with('%') && read_amount(fmt("${}", text.substr(0, text.size() - 1))))
    ++facts_.percentages;
  if (++facts_.misfits > 1) return false;
  facts_.first_misfit = Misfit{.value = std::string(text.substr(0, 200))};
  return true;
}

void ColumnSurvey::place(size_t file, int64_t offset) {
  facts_.first_misfit->file = file;
  facts_.first_misfit->offset = offset;
}

bool ColumnSurvey::add_number(std::string_view text, Form form) {
  if (add_numeral(text, form)) return true;
  const std::optional<Amount> amount = read_amount(text);
  if (!amount || !add_numeral(amount->number, form)) {
    for (NumberFacts& numbers : numbers_) numbers.are_all_values = false;
    return false;
  }
  facts_.any_brackets |= amount->currency.empty();
  if (!amount->currency.empty() && facts_.currencies.size() < 2)
    facts_.currencies.insert(amount->currency);
  for (NumberFacts& numbers : numbers_) numbers.any_other_spelling = true;
  return true;
}

bool ColumnSurvey::add_numeral(std::string_view text, Form form) {
  const std::optional<Numeral> with_point = read_numeral(text, DecimalMark::point);
  const bool is_alike = with_point && (form == Form::exact || !with_point->uses_marks);
  const std::array readings = {with_point,
                               is_alike ? with_point : read_numeral(text, DecimalMark::comma)};
  if (!readings[0] && !readings[1]) return false;
  for (size_t mark = 0; mark < 2; ++mark) {
    NumberFacts& numbers = numbers_.at(mark);
    if (readings.at(mark)) {
      numbers.add(*readings.at(mark), form);
    } else {
      numbers.are_all_values = false;
      numbers.any_refused = true;
    }
  }
  any_comma_ |= text.contains(',');
  if (!readings[0]) only_pairs_ &= text.size() == 3;
  if (readings[0] && readings[1] && !is_alike)
    (text.contains(',') ? any_doubtful_comma_ : any_doubtful_point_) = true;
  return true;
}

bool ColumnSurvey::add_moment(std::string_view text) {
  TimeFacts& times = facts_.times;
  if (is_zero_date(text)) {
    times.merge({.count = 1, .any_time = text.size() > 10});
    return true;
  }
  std::array<bool, 2> fits{};
  for (const DateOrder order : {DateOrder::day_first, DateOrder::month_first}) {
    const auto moment = text.size() < 6 ? std::nullopt : read_moment(text, order, century_from_);
    if (!moment) continue;
    fits.at(static_cast<size_t>(order)) = true;
    times.merge({.any_ordered = moment->uses_order,
                 .any_year_last = moment->uses_order && !moment->could_start_with_year,
                 .any_without_century = moment->lacks_century,
                 .any_time = moment->has_time,
                 .any_past_midnight = moment->micros % micros_per_day != 0,
                 .any_nanos = moment->has_nanos,
                 .any_offset = moment->has_offset,
                 .any_without_offset = !moment->has_offset});
  }
  times.merge({.count = fits[0] || fits[1] ? 1 : 0,
               .are_all_values = fits,
               .any_refused = {!fits[0] && fits[1], fits[0] && !fits[1]}});
  return fits[0] || fits[1];
}

void ColumnSurvey::merge(const ColumnSurvey& later) {
  facts_.merge(later.facts_);
  for (size_t mark = 0; mark < 2; ++mark) numbers_.at(mark).merge(later.numbers_.at(mark));
  any_doubtful_point_ |= later.any_doubtful_point_;
  any_doubtful_comma_ |= later.any_doubtful_comma_;
  any_comma_ |= later.any_comma_;
  only_pairs_ &= later.only_pairs_;
}

MarkEvidence ColumnSurvey::mark_evidence() const {
  if (facts_.is_plainly_text() || facts_.misfits * 4 > facts_.typed) return {};
  const auto& [point, comma] = numbers_;
  // Points alone do not prove a comma: 192.168.100.200 is no large number.
  const bool proves_comma =
      point.any_refused && !comma.any_refused && !comma.any_code && any_comma_;
  return {
      .point = comma.any_refused && !point.any_refused && !point.any_code,
      .comma = proves_comma,
      .only_pairs = !proves_comma || (only_pairs_ && !any_doubtful_point_) || facts_.misfits > 0,
      .any_doubtful = any_doubtful_point_ || any_doubtful_comma_,
      .any_doubtful_price = any_doubtful_point_ && !facts_.currencies.empty()};
}

ColumnFacts ColumnSurvey::facts(const Notation& notation) const {
  ColumnFacts facts = facts_;
  const DecimalMark mark = notation.decimal_mark.value_or(DecimalMark::point);
  facts.numbers = numbers_.at(static_cast<size_t>(mark));
  const bool is_doubtful =
      !notation.decimal_mark && (any_comma_ || (any_doubtful_point_ && notation.doubts_points));
  // Numbers that cannot be read say nothing of the type that they need.
  if (is_doubtful) facts.numbers = {.are_all_values = false};
  const bool has_other_mark = facts.numbers.any_refused &&
                              (any_comma_ || mark != DecimalMark::point || notation.doubts_points);
  facts.lacks_mark = (is_doubtful || has_other_mark) && facts.misfits == 0;
  return facts;
}

}  // namespace weir::formats
