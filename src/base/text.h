#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

namespace detail {

/// One argument of `fmt`, as text.
class FormatArgument {
 public:
  FormatArgument(std::string_view text) : view_(text) {}
  FormatArgument(const std::string& text) : view_(text) {}
  FormatArgument(const char* text) : view_(text) {}
  FormatArgument(char letter) : owned_(1, letter) {}
  template <std::integral Number>
  FormatArgument(Number number) : owned_(std::to_string(number)) {}

  std::string_view text() const { return owned_.empty() ? view_ : owned_; }

 private:
  std::string_view view_;
  std::string owned_;
};

consteval size_t count_holes(std::string_view pattern) {
  size_t holes = 0;
  for (size_t i = 0; i + 1 < pattern.size(); ++i) holes += pattern.substr(i, 2) == "{}" ? 1 : 0;
  return holes;
}

void pattern_and_arguments_differ_in_number();  // Undefined: calling it fails the build.

template <size_t Holes>
struct Pattern {
  consteval Pattern(const char* pattern) : text(pattern) {
    if (count_holes(text) != Holes) pattern_and_arguments_differ_in_number();
  }
  std::string_view text;
};

std::string fill(std::string_view pattern, std::initializer_list<FormatArgument> arguments);

}  // namespace detail

/// Puts each argument, a text or an integer, in place of a `{}`. For messages: <format> would
/// add seconds to the build of every file that has one.
template <class... Arguments>
std::string fmt(detail::Pattern<sizeof...(Arguments)> pattern, const Arguments&... arguments) {
  return detail::fill(pattern.text, {detail::FormatArgument(arguments)...});
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);
std::string_view without_trailing(std::string_view text, char letter);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The whole of `text` as a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);

/// Left-padded with zeros to `width` digits.
std::string zero_padded(int64_t number, int width);

std::string to_hex(std::string_view bytes);

/// Escapes every byte but letters, digits and those in `keep`.
std::string percent_encode(std::string_view text, std::string_view keep = "-._~");

}  // namespace weir
