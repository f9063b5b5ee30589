#include "base/text.h"

#include <algorithm>
#include <charconv>

namespace weir {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

}  // namespace

std::string detail::fill(std::string_view pattern,
                         std::initializer_list<FormatArgument> arguments) {
  std::string text;
  for (const FormatArgument& argument : arguments) {
    const size_t hole = pattern.find("{}");
    text.append(pattern.substr(0, hole)).append(argument.text());
    pattern.remove_prefix(hole + 2);
  }
  return text.append(pattern);
}

std::string ascii_lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

std::string ascii_upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), upper);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n\f\v";
  const size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return text.substr(0, 0);
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::string_view without_trailing(std::string_view text, char letter) {
  while (text.ends_with(letter)) text.remove_suffix(1);
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::string zero_padded(int64_t number, int width) {
  std::string digits = std::to_string(number);
  const size_t sign = number < 0 ? 1 : 0;
  const size_t wanted = static_cast<size_t>(width) + sign;
  if (digits.size() < wanted) digits.insert(sign, wanted - digits.size(), '0');
  return digits;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes) hex.append({digits[byte >> 4], digits[byte & 15]});
  return hex;
}

std::string percent_encode(std::string_view text, std::string_view keep) {
  std::string encoded;
  for (const char& c : text) {
    if (is_digit(c) || is_ascii_letter(c) || keep.contains(c)) {
      encoded += c;
    } else {
      encoded += '%' + ascii_upper(to_hex({&c, 1}));
    }
  }
  return encoded;
}

}  // namespace weir
