#include "formats/sheets/sheet_choice.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/header_names.h"
#include "formats/layout/header.h"
#include "formats/sheets/sheet_rows.h"

namespace weir::formats {
namespace {

Result<Sheet> named_sheet(const InputFile& input, const std::vector<Sheet>& sheets,
                          const ReadOptions& options) {
  const std::string wanted = options.sheet.value_or("");
  if (const auto exact = std::ranges::find(sheets, wanted, &Sheet::name);
      options.sheet && exact != sheets.end())
    return *exact;
  std::vector<std::string> names;
  for (const Sheet& sheet : sheets) {
    if (options.sheet && unicode_lower(trim(sheet.name)) == unicode_lower(trim(wanted)))
      return sheet;
    names.push_back(in_quotes(sheet.name));
  }
  const int64_t index = options.sheet ? std::max<int64_t>(parse_integer(wanted).value_or(0), 0) - 1
                                      : *options.sheet_index;
  if (index >= 0 && index < std::ssize(sheets)) return sheets[static_cast<size_t>(index)];
  return fail(ErrorKind::bad_data,
              fmt("{} has no sheet {}", input.name,
                  options.sheet ? in_quotes(wanted) : fmt("with the index {}", index)),
              fmt("Pass --sheet with {}.", listed(names, "or")));
}

constexpr std::string_view cover_names =
    "|cover|readme|read me|about|info|information|notes|instructions|intro|introduction|title|"
    "contents|toc|metadata|disclaimer|deckblatt|hinweise|inhalt|";

/// What a sheet holds, from the least likely to be the one that is meant.
enum class Content { cover, doubtful, table, known_table };

/// Requires a line.
Content content_of(const Sheet& sheet, std::span<const Line> lines, const Columns& known) {
  const Header header = find_header(lines, {}, known);
  const Line& names = lines[header.first];
  const auto is_known = [&](const std::string& cell) {
    return !cell.empty() && match_column(known, cell);
  };
  if (!known.empty() &&
      static_cast<size_t>(std::ranges::count_if(names.cells, is_known)) * 2 > known.size())
    return Content::known_table;
  if (starts_with_one_of(words_of(sheet.name), cover_names)) return Content::cover;

  const auto rows = lines.subspan(header.end);
  const auto is_wide = [](const Line& line) { return line.filled > 2; };
  if (lines.size() >= lines_to_look_at / 2 || std::ranges::count_if(lines, is_wide) > 1)
    return Content::table;
  // The values beside labels are of many kinds, while those of a column are of one.
  const Profile profile(rows);
  const auto is_odd = [&](const Line& line) {
    const std::string label = words_of(line.cells[line.first_filled()]);
    return line.filled > 1 && profile.fit(line).unlike > 0 && !label.contains("total");
  };
  if (header.is_proven && names.filled > 1 && std::ranges::none_of(rows, is_odd))
    return Content::table;
  const auto is_prose = [](const Line& line) {
    const std::string& first = line.cells[line.first_filled()];
    return first.ends_with(':') || (line.filled == 1 && first.contains(' '));
  };
  // A table may have a title too, but then its header has a cell above each of the others.
  const bool has_table_below = header.first > 0 && names.filled > 1 && !rows.empty();
  return lines.size() == 1 || (is_prose(lines.front()) && !has_table_below) ? Content::cover
                                                                            : Content::doubtful;
}

Result<Sheet> likeliest_sheet(const InputFile& input, const Workbook& workbook,
                              const Columns& known, ReadContext& read_context,
                              std::vector<std::string>& warnings) {
  const std::vector<Sheet>& sheets = workbook.sheets;
  if (sheets.size() == 1) return sheets.front();
  std::vector<Sheet> filled;
  std::vector<Content> contents;
  for (const Sheet& sheet : std::span(sheets).first(std::min<size_t>(sheets.size(), 100))) {
    if (sheet.is_hidden) continue;
    const SheetRows rows =
        WEIR_TRY(copy_sheet(input, workbook, sheet, read_context, lines_to_look_at));
    const auto lines = WEIR_TRY(rows.lines(0, lines_to_look_at, rows.fields_from(1, false)));
    if (rows.file.size == 0) continue;
    filled.push_back(sheet);
    contents.push_back(lines.empty() ? Content::doubtful : content_of(sheet, lines, known));
  }
  if (filled.size() < 2) return filled.empty() ? sheets.front() : filled.front();

  const auto best = std::ranges::max_element(contents);
  const Sheet& chosen = filled[best - contents.begin()];
  const auto doubtful = std::find(contents.begin(), best, Content::doubtful);
  if (doubtful != best && *best != Content::known_table) {
    return fail(ErrorKind::bad_data,
                fmt("{}: the sheet {} could be a table, or the cover of {}", input.name,
                    in_quotes(filled[doubtful - contents.begin()].name), in_quotes(chosen.name)),
                "Choose one with --sheet.");
  }
  std::vector<std::string> others;
  for (const Sheet& sheet : filled) {
    if (&sheet != &chosen) others.push_back(in_quotes(sheet.name));
  }
  warnings.push_back(fmt("{}: read the sheet {}, and not {}. Choose one with --sheet.", input.name,
                         in_quotes(chosen.name), listed(others, "or")));
  return chosen;
}

}  // namespace

Result<Sheet> choose_sheet(const InputFile& input, const Workbook& workbook,
                           const ReadOptions& options, const Columns& known,
                           ReadContext& read_context, std::vector<std::string>& warnings) {
  return options.sheet || options.sheet_index
             ? named_sheet(input, workbook.sheets, options)
             : likeliest_sheet(input, workbook, known, read_context, warnings);
}

}  // namespace weir::formats
