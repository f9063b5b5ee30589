#include "formats/typing/typing.h"

#include <algorithm>

#include "base/text.h"

namespace weir::formats {
namespace {

constexpr int most_decimal_digits = 38;
/// A decimal of up to this many digits is stored as an integer, which every engine reads fastest.
constexpr int quick_decimal_digits = 18;
/// Prices have no more digits after the point than this. Longer fractions are computed or measured.
constexpr int most_price_scale = 4;

/// Whether a word of `name` is among `words`, which stand between spaces, or is its plural.
bool has_word(std::string_view name, std::string_view words) {
  return std::ranges::any_of(split(name, '_'), [&](const std::string& word) {
    return words.contains(fmt(" {} ", word)) ||
           (word.ends_with('s') && words.contains(fmt(" {} ", word.substr(0, word.size() - 1))));
  });
}

bool is_amount(const ColumnFacts& facts, std::string_view name) {
  return !facts.currencies.empty() ||
         has_word(name,
                  " amount amt price cost total subtotal balance revenue sale fee tax vat salary "
                  "wage payment paid charge debit credit discount profit income spend budget "
                  "refund usd eur gbp btc eth betrag preis saldo montant prix importe precio ");
}

bool is_measurement(std::string_view name) {
  return has_word(name,
                  " lat latitude lon lng longitude altitude elevation temp temperature wind "
                  "precipitation humidity pressure speed voltage probability ratio ");
}

/// In these, 4.1 and 4.10 are not the same.
bool is_label(std::string_view name) {
  return has_word(name.substr(name.rfind('_') + 1), " version release section clause code sku ");
}

bool holds_codes(const NumberFacts& numbers) {
  return numbers.any_code || (numbers.any_bare_exponent && !numbers.any_measured);
}

/// Has room for larger values, but no more than it needs: a later load may add to its scale.
std::optional<ColumnType> decimal_of(int whole, int scale) {
  if (whole + scale > most_decimal_digits) return std::nullopt;
  const int precision = whole + scale <= quick_decimal_digits
                            ? quick_decimal_digits
                            : std::min(std::max(whole, 20) + scale, most_decimal_digits);
  return ColumnType{TypeKind::decimal, precision, scale};
}

/// The first that fits: with the `preferred` scale, with that of the written digits, and with the
/// least that the values need.
std::optional<ColumnType> decimal_for(const Numeral::Size& size, int preferred) {
  for (const int scale :
       {std::max(preferred, size.written_scale), size.written_scale, size.scale}) {
    if (auto type = decimal_of(size.whole, scale)) return type;
  }
  return std::nullopt;
}

ColumnType number_type(const ColumnFacts& facts, const Typing& typing) {
  const NumberFacts& numbers = facts.numbers;
  const bool has_currency = !facts.currencies.empty();
  if (holds_codes(numbers) || facts.currencies.size() > 1 ||
      (facts.any_brackets && !has_currency) ||
      (typing.is_identity && (numbers.any_other_spelling || numbers.any_non_finite)) ||
      (is_label(typing.name) && numbers.size.scale > 0))
    return {TypeKind::string};
  if (!numbers.any_fraction && !numbers.any_non_finite && !has_currency)
    return {numbers.any_beyond_bigint || numbers.any_spaced ? TypeKind::string : TypeKind::bigint};

  const bool is_money = is_amount(facts, typing.name);
  const auto exact =
      numbers.any_non_finite ? std::nullopt : decimal_for(numbers.size, is_money ? 2 : 0);
  const bool is_measured = !is_money && (numbers.any_exponent || is_measurement(typing.name) ||
                                         numbers.size.written_scale > most_price_scale);
  if (!numbers.any_beyond_double && (is_measured || !exact)) return {TypeKind::double_precision};
  return exact.value_or(ColumnType{TypeKind::string});
}

ColumnType time_type(const TimeFacts& times, const Typing& typing) {
  const Notation& notation = typing.notation;
  const auto order = static_cast<size_t>(notation.date_order.value_or(DateOrder::day_first));
  if (!times.are_all_values.at(order) || (times.any_ordered && !notation.date_order) ||
      times.any_without_century || (times.any_offset && times.any_without_offset) ||
      (times.any_nanos && (!notation.truncates_nanos || typing.is_identity)))
    return {TypeKind::string};
  if (times.any_offset) return {TypeKind::timestamptz};
  return {times.any_time ? TypeKind::timestamp : TypeKind::date};
}

/// For an integer or a decimal.
ColumnType widened_exact(const ColumnType& saved, const ColumnFacts& facts, const Typing& typing) {
  const NumberFacts& numbers = facts.numbers;
  const bool is_money = is_amount(facts, typing.name);
  const ColumnType inexact =
      numbers.any_beyond_double || is_money ? saved : ColumnType{TypeKind::double_precision};
  if (numbers.any_non_finite) return numbers.any_fraction || !saved.is_integer() ? inexact : saved;
  int whole = saved.size - saved.scale;
  if (saved.is_integer()) {
    if (numbers.size.scale == 0 && !numbers.any_beyond_bigint)
      return numbers.any_beyond_int ? ColumnType{TypeKind::bigint} : saved;
    if (!numbers.any_fraction || typing.is_identity) return {TypeKind::string};
    whole = saved.kind == TypeKind::bigint ? 19 : 10;
  } else if (numbers.size.scale <= saved.scale && numbers.size.whole <= whole) {
    return saved;
  }
  Numeral::Size size{std::max(whole, numbers.size.whole), saved.scale, saved.scale};
  // More digits before the point are a promotion, while more after it rewrite the table.
  if (numbers.size.scale <= saved.scale) return decimal_for(size, 0).value_or(inexact);
  size.scale = numbers.size.scale;
  size.written_scale = numbers.size.written_scale;
  return decimal_for(size, is_money ? 2 : 0).value_or(inexact);
}

ColumnType widened_inexact(const ColumnType& saved, const NumberFacts& numbers) {
  if (!numbers.any_beyond_double)
    return numbers.any_beyond_float ? ColumnType{TypeKind::double_precision} : saved;
  if (numbers.any_non_finite || numbers.any_exponent) return saved;
  // The stored doubles are not at hand, so this leaves room for any of a usual size.
  const int scale =
      std::max(numbers.size.scale, std::min(18, most_decimal_digits - numbers.size.whole));
  if (numbers.size.whole + scale > most_decimal_digits) return {TypeKind::string};
  return {TypeKind::decimal, most_decimal_digits, scale};
}

}  // namespace

ColumnType infer_type(const ColumnFacts& facts, const Typing& typing) {
  if (facts.typed == 0) return {TypeKind::string};
  if (facts.times.count == facts.typed) return time_type(facts.times, typing);
  if (facts.any_marked_as_text) return {TypeKind::string};
  if (facts.all_boolean) return {TypeKind::boolean};
  if (!facts.numbers.are_all_values) return {TypeKind::string};
  if (typing.notation.date_serials && could_be_serials(facts, typing.name))
    return {facts.numbers.any_fraction ? TypeKind::timestamp : TypeKind::date};
  return number_type(facts, typing);
}

ColumnType widened_type(const ColumnType& saved, const ColumnFacts& facts, const Typing& typing) {
  ColumnType type = saved;
  if (saved.kind == TypeKind::date) {
    const bool has_serial_times = typing.notation.date_serials && facts.numbers.size.scale > 0;
    if ((facts.times.any_past_midnight && !facts.times.any_offset) || has_serial_times)
      type = {TypeKind::timestamp};
  } else if (saved.is_number() && (facts.numbers.count > 0 || facts.numbers.any_non_finite)) {
    if (saved.is_integer() ? holds_codes(facts.numbers) : facts.numbers.any_code) {
      type = {TypeKind::string};
    } else if (saved.is_integer() || saved.kind == TypeKind::decimal) {
      type = widened_exact(saved, facts, typing);
    } else {
      type = widened_inexact(saved, facts.numbers);
    }
  }
  return can_widen(saved, type) ? type : saved;
}

bool could_be_serials(const ColumnFacts& facts, std::string_view name) {
  const auto ends_in_date = [](const std::string& word) {
    return word.ends_with("date") && !word.ends_with("idate");
  };
  return facts.typed > 0 && facts.all_serials &&
         (name.ends_with("_at") || name.ends_with("_on") ||
          has_word(name,
                   " dates datetime timestamp dob dt ts birthday born created updated modified due "
                   "deadline datum fecha when ") ||
          std::ranges::any_of(split(name, '_'), [&](const std::string& word) {
            return word == "day" || word == "time" || ends_in_date(word);
          }));
}

}  // namespace weir::formats
