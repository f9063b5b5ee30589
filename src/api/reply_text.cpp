#include "api/reply_text.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::api {

std::string own_command() { return environment_variable("WEIR_COMMAND").value_or("weir"); }

std::string fact(std::string_view label, std::string_view value) {
  if (value.empty()) return {};
  return fmt("  {}{}{}\n", label, std::string(10 - std::min<size_t>(label.size(), 9), ' '),
             printable(value));
}

std::string short_time(Instant instant) {
  return instant.empty() ? "" : replace_all(iso_instant(instant.ms).substr(0, 19), "T", " ");
}

TextTable::TextTable(std::vector<Heading> headings, size_t longest_cell)
    : headings_(std::move(headings)), longest_cell_(longest_cell) {
  for (Heading& heading : headings_) {
    heading.text = printable(heading.text);
    widths_.push_back(display_width(heading.text));
  }
}

void TextTable::add(std::vector<std::string> cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = printable(cells[i]);
    if (count_code_points(cells[i]) > longest_cell_)
      cells[i] = fmt("{}…", first_code_points(cells[i], longest_cell_ - 1));
    // One very long cell overflows its column rather than widening it for all.
    if (!has_begun_)
      widths_[i] = std::max(widths_[i], std::min<size_t>(display_width(cells[i]), 200));
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::line(const std::vector<std::string>& cells) const {
  std::string text;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string padding(widths_[i] - std::min(widths_[i], display_width(cells[i])), ' ');
    text +=
        (i == 0 ? "" : "  ") + (headings_[i].is_number ? padding + cells[i] : cells[i] + padding);
  }
  return fmt("{}\n", without_trailing(text, ' '));
}

std::string TextTable::take_text() {
  std::string text;
  if (!std::exchange(has_begun_, true) && !headings_.empty()) {
    std::vector<std::string> names;
    std::vector<std::string> rules;
    for (size_t i = 0; i < headings_.size(); ++i) {
      names.push_back(headings_[i].text);
      rules.emplace_back(widths_[i], '-');
    }
    text = line(names) + line(rules);
  }
  for (const auto& row : std::exchange(rows_, {})) text += line(row);
  return text;
}

}  // namespace weir::api
