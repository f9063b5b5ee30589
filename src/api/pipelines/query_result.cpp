#include "api/pipelines/query_result.h"

#include <array>
#include <charconv>
#include "base/json.h"
#include "base/text.h"

namespace weir::api {
namespace {

bool fits_json(std::string_view number) {
  if (number.empty() || !is_digit(number.back())) return false;
  return number.find_first_of(".eE") != std::string_view::npos || parse_integer(number);
}

std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  digits.erase(0, digits.find_first_not_of('0'));
  return std::string(without_trailing(digits, '0'));
}

bool survives_parsing(std::string_view number) {
  constexpr size_t always_kept = 15;
  if (number.size() <= always_kept || parse_integer(number)) return true;
  double value = 0;
  std::from_chars(number.data(), number.data() + number.size(), value);
  std::array<char, 32> shortest{};
  const auto written =
      std::to_chars(shortest.begin(), shortest.end(), value, std::chars_format::scientific);
  return significant_digits({shortest.begin(), written.ptr}) == significant_digits(number);
}

}  // namespace

std::string with_long_numbers_quoted(std::string_view json) {
  std::string text;
  bool in_string = false;
  for (size_t at = 0; at < json.size();) {
    const char c = json[at];
    const bool is_number = !in_string && (is_digit(c) || c == '-');
    const size_t end =
        is_number ? json.find_first_not_of("+-.0123456789eE", at) : at + (c == '\\' ? 2 : 1);
    const std::string_view token = json.substr(at, end - at);
    if (is_number && !survives_parsing(token)) {
      text += fmt("\"{}\"", token);
    } else {
      text += token;
    }
    in_string = in_string != (c == '"');
    at += token.size();
  }
  return text;
}

std::string row_to_json(const std::vector<ResultColumn>& columns, const ResultRow& row) {
  std::string text = "{";
  for (size_t i = 0; i < row.size(); ++i) {
    const ValueKind kind = columns[i].kind;
    const std::string_view value = row[i].value_or("null");
    const bool is_bare = !row[i] || kind == ValueKind::boolean ||
                         (kind == ValueKind::number && fits_json(value)) ||
                         (kind == ValueKind::json && Json::accept(value));
    text += fmt("{}{}:{}", i == 0 ? "" : ",", to_text(columns[i].name),
                is_bare ? std::string(value) : to_text(value));
  }
  return text + "}";
}

}  // namespace weir::api
