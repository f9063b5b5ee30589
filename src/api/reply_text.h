#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_record.h"

// Pieces of the text that the command line prints for a reply.
namespace weir::api {

/// How to start Weir, for commands that people are told to type: "weir", or `WEIR_COMMAND`.
std::string own_command();

/// "  LABEL  value", with control characters made visible; empty for an empty value.
std::string fact(std::string_view label, std::string_view value);

/// "2024-01-31 08:00:00", in UTC; empty for an empty instant.
std::string short_time(Instant instant);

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

}  // namespace weir::api
