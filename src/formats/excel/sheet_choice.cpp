#include "formats/excel/sheet_choice.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/excel/sheet_rows.h"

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

Result<Sheet> likeliest_sheet(const InputFile& input, const std::vector<Sheet>& sheets,
                              Workspace& workspace, std::vector<std::string>& warnings) {
  std::vector<Sheet> filled;
  for (const Sheet& sheet : std::span(sheets).first(std::min<size_t>(sheets.size(), 100))) {
    if (!sheet.is_hidden && WEIR_TRY(has_values(input, sheet, workspace))) filled.push_back(sheet);
  }
  if (filled.size() > 1) {
    std::vector<std::string> others;
    for (size_t i = 1; i < filled.size(); ++i) others.push_back(in_quotes(filled[i].name));
    warnings.push_back(fmt("{}: read the sheet {}, and not {}. Choose one with --sheet.",
                           input.name, in_quotes(filled.front().name), listed(others, "or")));
  }
  return filled.empty() ? sheets.front() : filled.front();
}

}  // namespace

Result<Sheet> choose_sheet(const InputFile& input, const Workbook& workbook,
                           const ReadOptions& options, Workspace& workspace,
                           std::vector<std::string>& warnings) {
  return options.sheet || options.sheet_index
             ? named_sheet(input, workbook.sheets, options)
             : likeliest_sheet(input, workbook.sheets, workspace, warnings);
}

}  // namespace weir::formats
