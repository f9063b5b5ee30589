#pragma once

#include <set>
#include <string>
#include <string_view>

namespace weir::pipeline {

/// What stands in place of a text that held an erased value.
constexpr const char* erased_mark = "[erased]";

/// The quoted texts and the numbers in a SQL condition, without a pattern's outer wildcards.
std::set<std::string> literals_in(std::string_view condition);

/// Finds erased values in other text: as whole words, in either case, and also as CSV or JSON would
/// quote them.
class Traces {
 public:
  /// A short value could stand for anything, so it counts only if it is among `named`, and then
  /// only in a row.
  Traces(const std::set<std::string>& values, const std::set<std::string>& named);

  bool in_message(std::string_view text) const { return finds(text, shortest); }
  bool in_row(std::string_view text) const { return finds(text, 1); }

 private:
  static constexpr size_t shortest = 4;
  static constexpr size_t longest = 32;  // A message may cut a value short, so its start is enough.

  void add(const std::string& value);
  bool finds(std::string_view text, size_t least) const;

  std::set<std::string, std::less<>> spellings_;
};

}  // namespace weir::pipeline
