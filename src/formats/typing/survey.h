#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "formats/read_options.h"
#include "formats/typing/cell.h"
#include "formats/typing/numbers.h"

namespace weir::formats {

/// What the numbers among a column's values need of a type, under one decimal mark.
struct NumberFacts {
  int64_t count = 0;
  bool are_all_values = true;
  Numeral::Size size;  // The largest of each.
  bool any_code = false;
  bool any_spaced = false;
  bool any_fraction = false;  // Or an exponent: not written as an integer.
  bool any_exponent = false;
  bool any_bare_exponent = false;
  bool any_measured = false;  // Written as only a measurement is: 1.5, or 1e-3.
  bool any_non_finite = false;
  bool any_other_spelling = false;  // Not `is_plain_integer`.
  bool any_beyond_int = false;
  bool any_beyond_bigint = false;
  bool any_beyond_float = false;
  bool any_beyond_double = false;
  bool any_refused = false;  // A value is a number only under the other mark.

  void add(const Numeral& number, Form form);
  void merge(const NumberFacts& other);
};

/// The same for its dates and times.
struct TimeFacts {
  int64_t count = 0;
  std::array<bool, 2> are_all_values = {true, true};  // By DateOrder.
  std::array<bool, 2> any_refused = {};               // Though the other order takes it.
  bool any_ordered = false;
  bool any_year_last = false;  // An ordered date that cannot start with its year.
  bool any_without_century = false;
  bool any_time = false;
  bool any_past_midnight = false;
  bool any_nanos = false;
  bool any_offset = false;
  bool any_without_offset = false;

  void merge(const TimeFacts& other);

  /// The only order under which all the values make sense.
  std::optional<DateOrder> proven_order() const;
  /// Whether they are all dates, and only an order from elsewhere can say which.
  bool is_order_ambiguous() const;
};

/// A value that is neither a number nor a date, and where it stands.
struct Misfit {
  std::string value;
  size_t file = 0;
  int64_t offset = 0;
};

/// What a column's values could be, once their files' decimal marks are settled.
struct ColumnFacts {
  NumberFacts numbers;
  TimeFacts times;
  std::set<std::string> currencies;  // Of its amounts; no more than two are kept.
  int64_t typed = 0;
  int64_t misfits = 0;
  int64_t percentages = 0;  // Among the misfits.
  std::optional<Misfit> first_misfit;
  bool any_text = false;  // Even a word for null.
  bool any_marked_as_text = false;
  bool any_brackets = false;  // As an accountant writes a loss, with no currency.
  bool all_boolean = true;
  bool all_serials = true;  // Like a spreadsheet's dates.
  bool lacks_mark = false;  // Another decimal mark, or any at all, would make them numbers.

  /// Adds the values of later rows.
  void merge(const ColumnFacts& later);

  /// Whether no value hinted at a type.
  bool is_undecided() const { return typed == 0 && misfits == 0; }
  /// Whether it has too many words to be a column of numbers or dates with mistakes.
  bool is_plainly_text() const { return misfits > 20; }
};

/// What a file's numbers show of its decimal mark.
struct MarkEvidence {
  bool point = false;
  bool comma = false;
  bool only_pairs = true;           // Each such comma is like that of 1,2, which could be a list's.
  bool any_doubtful = false;        // A value like 1.234, which both marks take.
  bool any_doubtful_price = false;  // Like €1.234, which no shop means as a fraction.

  void merge(const MarkEvidence& other);
};

/// Gathers the facts of one column of one file, under both decimal marks. The outcome does not
/// depend on the order in which the values are seen.
class ColumnSurvey {
 public:
  explicit ColumnSurvey(std::optional<int64_t> century_from = std::nullopt)
      : century_from_(century_from) {}

  /// Returns whether this is the column's first misfit, which the caller should `place`.
  bool add(std::string_view text, Form form = Form::written);
  void place(size_t file, int64_t offset);

  /// Adds the values of a survey of later rows.
  void merge(const ColumnSurvey& later);

  bool is_plainly_text() const { return facts_.is_plainly_text(); }
  MarkEvidence mark_evidence() const;
  ColumnFacts facts(const Notation& notation) const;

 private:
  bool add_number(std::string_view text, Form form);
  bool add_numeral(std::string_view text, Form form);
  bool add_moment(std::string_view text);

  std::optional<int64_t> century_from_;
  ColumnFacts facts_;                   // But for its numbers.
  std::array<NumberFacts, 2> numbers_;  // By DecimalMark.
  bool any_doubtful_point_ = false;
  bool any_doubtful_comma_ = false;
  bool any_comma_ = false;
  bool only_pairs_ = true;
};

}  // namespace weir::formats
