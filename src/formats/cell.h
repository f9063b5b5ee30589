#pragma once

#include <cstdint>
#include <string_view>

namespace weir::formats {

/// One value of a text file, unquoted.
struct Cell {
  const char* data = nullptr;
  uint32_t size = 0;
  bool quoted = false;

  std::string_view text() const { return {data, size}; }
};

/// Whether `text` means "no value" outside a text column. Inside one it is text: NA is Namibia.
constexpr bool is_null_word(std::string_view text) {
  return text.empty() || text == "NA" || text == "N/A" || text == "#N/A" || text == "NULL" ||
         text == "null";
}

}  // namespace weir::formats
