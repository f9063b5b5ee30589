#pragma once

#include <cstdint>
#include <string_view>

namespace weir::formats {

/// What a cell's format says about its text.
enum class Form : uint8_t {
  written,  // By a person or in their locale, so it could be anything.
  exact,    // A number, boolean or time from a typed format: a point is a decimal point.
  string,   // Text from a typed format. It may hold a date, but is never guessed to be a number.
  json,     // An object or an array, as valid JSON in the spelling of `compact_json`.
};

/// One value of a file, as unquoted text. Null where it is empty and was not quoted.
struct Cell {
  const char* data = nullptr;
  uint32_t size = 0;
  bool quoted = false;
  Form form = Form::written;

  static Cell of(std::string_view text, Form form) {
    return {text.begin(), static_cast<uint32_t>(text.size()), true, form};
  }
  std::string_view text() const { return {data, size}; }
};

/// Whether `text` means "no value" outside a text column. Inside one it is text: NA is Namibia.
constexpr bool is_null_word(std::string_view text) {
  return text.empty() || text == "NA" || text == "N/A" || text == "n/a" || text == "#N/A" ||
         text == "NULL" || text == "null";
}

}  // namespace weir::formats
