#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "formats/typing/cell.h"

namespace weir::formats {

inline bool is_json_object(const Cell& cell) {
  return cell.form == Form::json && cell.data[0] == '{';
}
inline bool is_json_array(const Cell& cell) {
  return cell.form == Form::json && cell.data[0] == '[';
}

/// Steps through the members of an object, or the items of an array.
class JsonItems {
 public:
  /// Holds the texts that had escapes, for as long as keys and values point into it.
  using Copies = std::deque<std::string>;

  /// Requires a cell of `Form::json`.
  JsonItems(const Cell& cell, Copies& copies);

  /// Moves to the next one. False after the last.
  bool next();
  std::string_view key() const { return key_; }
  const Cell& value() const { return value_; }

 private:
  std::string_view take_token();
  std::string_view unquoted(std::string_view token);

  bool has_keys_;
  std::string_view rest_;
  Copies& copies_;
  std::string_view key_;
  Cell value_;
};

}  // namespace weir::formats
