#pragma once

#include <string>
#include <string_view>

#include "formats/input_file.h"

namespace weir::formats {

/// An element's attributes, by their names without a prefix. One that is absent is empty.
class XmlAttributes {
 public:
  explicit XmlAttributes(const char** pairs) : pairs_(pairs) {}
  std::string_view operator[](std::string_view name) const;

 private:
  const char** pairs_;
};

/// Follows a document as it streams by. Names come without their prefix.
class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual Status open(std::string_view name, const XmlAttributes& attributes) = 0;
  /// What stands before any tag, for elements that mix text with others.
  virtual Status add_text(std::string_view /*text*/) { return {}; }
  /// `text` is what stood between the last tag and this one.
  virtual Status close(std::string_view /*name*/, std::string_view /*text*/) { return {}; }

  bool is_done = false;  // Set to leave the rest unread.
};

/// Streams one part of a workbook through `handler`. False where there is no such part.
Result<bool> read_part(const InputFile& workbook, const std::string& part,
                       ReadContext& read_context, XmlHandler& handler);

/// Appends `text` with escapes such as `_x000D_` resolved.
void append_unescaped(std::string_view text, std::string& out);

}  // namespace weir::formats
