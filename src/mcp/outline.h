#pragma once

#include <cstdint>
#include <string>

namespace weir::mcp {

/// A message's top level, with all that is nested left empty. It still has the id of one that is
/// too large or too deep to parse, without which its sender would wait for ever.
class Outline {
 public:
  void add(char letter);
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  int64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace weir::mcp
