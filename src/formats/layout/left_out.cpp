#include "formats/layout/left_out.h"

#include "base/text.h"
#include "base/wording.h"

namespace weir::formats {
namespace {

std::string passed_over(const TableFile& file, std::span<const Line> lines, std::string_view noun,
                        std::string_view where, std::string_view flag) {
  const char* const unit = is_workbook(file.facts().format) ? "row" : "line";
  std::vector<std::string> each;
  for (const Line& line : lines)
    each.push_back(fmt("{} {} {}", unit, file.line_of(line.offset), in_quotes(line.text())));
  return fmt("{}: passed over {} {}: {}. Set that with {}.", file.name(),
             count_of(std::ssize(lines), noun), where, join(each, ", "), flag);
}

}  // namespace

std::vector<std::string> header_warnings(const TableFile& file, std::span<const Line> lines,
                                         const Header& header, const ReadOptions& options) {
  std::vector<std::string> warnings;
  if (header.first > 0) {
    warnings.push_back(passed_over(file, lines.first(header.first), "title line",
                                   "above the header", "--skip-rows"));
  }
  if (header.end > header.first + 1 && !options.header_rows) {
    warnings.push_back(passed_over(file, lines.first(header.end).subspan(header.first + 1), "line",
                                   "of units or further names below the header", "--header-rows"));
  }
  return warnings;
}

std::vector<std::string> footer_warnings(const TableFile& file, std::span<const Line> footer,
                                         const ReadOptions& options) {
  if (footer.empty() || options.skip_footer) return {};
  return {
      passed_over(file, footer, "line", "of totals or remarks below the rows", "--skip-footer")};
}

}  // namespace weir::formats
