#pragma once

#include <string>

#include "base/json_nesting.h"

namespace weir::mcp {

/// A message's top level, with all that is nested left empty. It still has the id of one that is
/// too large or too deep to parse, without which its sender would wait for ever.
class Outline {
 public:
  void add(char letter);
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  JsonNesting nesting_;
};

}  // namespace weir::mcp
