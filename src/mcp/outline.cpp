#include "mcp/outline.h"

#include <algorithm>

namespace weir::mcp {

void Outline::add(char letter) {
  constexpr size_t longest = 4096;
  const int64_t depth_before = depth_;
  if (in_string_) {
    in_string_ = escaped_ || letter != '"';
    escaped_ = !escaped_ && letter == '\\';
  } else if (letter == '"') {
    in_string_ = true;
  } else if (letter == '{' || letter == '[') {
    ++depth_;
  } else if (letter == '}' || letter == ']') {
    --depth_;
  }
  if (std::min(depth_before, depth_) <= 1 && text_.size() < longest) text_ += letter;
}

}  // namespace weir::mcp
