#include "formats/json/json_items.h"

#include <algorithm>
#include <charconv>

#include "base/assert.h"

namespace weir::formats {

JsonItems::JsonItems(const Cell& cell, Copies& copies)
    : has_keys_(is_json_object(cell)), copies_(copies) {
  WEIR_ASSERT(cell.form == Form::json && cell.size >= 2);
  rest_ = cell.text().substr(1, cell.size - 2);
}

bool JsonItems::next() {
  if (rest_.empty()) return false;
  if (has_keys_) key_ = unquoted(take_token());
  const std::string_view token = take_token();
  switch (token[0]) {
    case '"': value_ = Cell::of(unquoted(token), Form::string); break;
    case '{':
    case '[': value_ = Cell::of(token, Form::json); break;
    case 'n': value_ = {}; break;
    default: value_ = Cell::of(token, Form::exact);
  }
  return true;
}

/// Takes a key or a whole value, and the colon or comma after it.
std::string_view JsonItems::take_token() {
  const char* at = rest_.begin();
  for (int depth = 0; at != rest_.end() && (depth > 0 || (*at != ',' && *at != ':')); ++at) {
    if (*at == '"') {
      while (*++at != '"') at += *at == '\\' ? 1 : 0;
    } else if (*at == '{' || *at == '[') {
      ++depth;
    } else if (*at == '}' || *at == ']') {
      --depth;
    }
  }
  const std::string_view token(rest_.begin(), at);
  rest_.remove_prefix(std::min(token.size() + 1, rest_.size()));
  return token;
}

/// Undoes `append_json_string`, whose only \u escapes are those of control characters.
std::string_view JsonItems::unquoted(std::string_view token) {
  constexpr std::string_view letters = "\"\\bfnrt";
  constexpr std::string_view meanings = "\"\\\b\f\n\r\t";
  const std::string_view text = token.substr(1, token.size() - 2);
  if (!text.contains('\\')) return text;
  std::string& out = copies_.emplace_back();
  for (const char* at = text.begin(); at != text.end(); ++at) {
    if (*at != '\\') {
      out += *at;
    } else if (*++at != 'u') {
      out += meanings.at(letters.find(*at));
    } else {
      std::from_chars(at + 1, at + 5, out.append(1, '\0').back(), 16);
      at += 4;
    }
  }
  return out;
}

}  // namespace weir::formats
