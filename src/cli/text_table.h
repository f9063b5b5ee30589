#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir::cli {

/// Rows in aligned columns. Cells are shown as text, whatever they hold.
class TextTable {
 public:
  struct Heading {
    std::string text;
    bool is_number = false;  // Aligned to the right.
  };

  /// With `longest_cell`, longer cells are cut and end in an ellipsis.
  explicit TextTable(std::vector<Heading> headings, size_t longest_cell = SIZE_MAX);

  void add(std::vector<std::string> cells);
  size_t held_rows() const { return rows_.size(); }

  /// The rows added since the last call, after the headings on the first.
  std::string take_text();

 private:
  std::string line(const std::vector<std::string>& cells) const;

  std::vector<Heading> headings_;
  size_t longest_cell_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
  bool has_begun_ = false;
};

}  // namespace weir::cli
