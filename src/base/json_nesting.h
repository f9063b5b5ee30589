#pragma once

#include <cstdint>

namespace weir {

/// Follows the strings and brackets of JSON text, and leaves the rest of the grammar to a parser.
struct JsonNesting {
  int64_t depth = 0;
  bool in_string = false;
  bool escaped = false;

  void pass(char c) {
    if (in_string) {
      in_string = escaped || c != '"';
      escaped = !escaped && c == '\\';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
  }
};

}  // namespace weir
