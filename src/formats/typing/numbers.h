#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/read_options.h"
#include "model/int128.h"

namespace weir::formats {

/// Without the spaces, also unbreakable ones, that people leave around a number or date.
std::string_view trim_value(std::string_view text);

/// A number as someone wrote it.
struct Numeral {
  std::string plain;  // Only a minus, digits, a point and an exponent are left.
  bool is_integer = false;
  /// A leading zero, or the look of a phone number: as a number it would lose something.
  bool is_code = false;
  bool is_spaced = false;  // An integer like 612 345 678, which may be a phone number.
  /// Whether the point or comma that it holds makes the decimal mark matter.
  bool uses_marks = false;
  bool has_plus = false;
  bool has_exponent = false;
  /// Like 4e5, with no fraction and no sign in its exponent, which is how many ids look.
  bool has_bare_exponent = false;

  /// The digits that a decimal needs to hold it.
  struct Size {
    int whole = 0;
    int scale = 0;
    int written_scale = 0;  // With the zeros that it ends in.
  };
  Size size() const;

  /// Whether the nearest double is written with these very digits, zeros at either end aside.
  bool survives_double() const;
  /// Whether a float holds the same value as that double.
  bool survives_float() const;
  /// Whether one digit stands before its exponent, as in 1e6.
  bool is_short_power() const { return plain.find('e') == (plain.starts_with('-') ? 2 : 1); }
  /// Whether it is the only way to write its value, thousands separators aside.
  bool is_plain_integer() const { return is_integer && !has_plus && plain != "-0"; }
};

/// Takes a sign, thousands separators in groups of three, a fraction and an exponent.
std::optional<Numeral> read_numeral(std::string_view text, DecimalMark mark);

/// A number that came with a currency, or in an accountant's brackets.
struct Amount {
  std::string number;    // As written, with a minus for the brackets.
  std::string currency;  // Its sign or code; empty where it had only brackets.
};
/// Reads "$129.99", "-€5", "12,50 €", "EUR 5" or "(12.00)". Nothing for other text.
std::optional<Amount> read_amount(std::string_view text);

/// "NaN", "inf" or "Infinity", in any case and with any sign.
std::optional<double> read_non_finite(std::string_view text);

std::optional<double> to_double(std::string_view plain);

/// `plain` times ten to the `scale`; nothing unless that is whole and has `precision` digits at
/// most.
std::optional<Int128> to_scaled(std::string_view plain, int precision, int scale);

/// The usual case, quickly: up to 18 digits with no leading zero, after an optional minus.
/// `scale` digits may follow a point, and the result is scaled by as many.
inline bool read_simple_number(std::string_view text, int scale, int64_t& value) {
  const char* at = text.begin();
  const char* const end = text.end();
  const bool negative = at != end && *at == '-';
  at += negative ? 1 : 0;
  uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* const first = at;
    for (unsigned digit = 0; at != end && (digit = static_cast<unsigned char>(*at) - '0') < 10;
         ++at) {
      digits = digits * 10 + digit;
    }
    return at - first;
  };
  const char* const first = at;
  const auto whole = take_digits();
  if (whole == 0 || whole + scale > 18 || (whole > 1 && *first == '0')) return false;
  auto missing = static_cast<ptrdiff_t>(scale);
  if (scale > 0 && at != end && *at == '.') {
    ++at;
    missing -= take_digits();
  }
  if (at != end || missing < 0) return false;
  for (; missing > 0; --missing) digits *= 10;
  value = negative ? -static_cast<int64_t>(digits) : static_cast<int64_t>(digits);
  return true;
}

}  // namespace weir::formats
