#include "mcp/outline.h"

#include <algorithm>

namespace weir::mcp {

void Outline::add(char letter) {
  constexpr size_t longest = 4096;
  const int64_t depth_before = nesting_.depth;
  nesting_.pass(letter);
  if (std::min(depth_before, nesting_.depth) <= 1 && text_.size() < longest) text_ += letter;
}

}  // namespace weir::mcp
