#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input_file.h"
#include "formats/sheets/sheet_rows.h"

namespace weir::formats {

struct Sheet {
  std::string name;
  size_t index = 0;  // Among the workbook's sheets.
  bool is_hidden = false;
};

/// A spreadsheet file in any of the formats.
class Workbook {
 public:
  virtual ~Workbook() = default;

  /// Gives the sheet's cells to `out` row by row, until that is full.
  virtual Status read(const Sheet& sheet, SheetWriter& out) const = 0;

  std::vector<Sheet> sheets;
};

// `read_context` must outlive the result.
Result<std::unique_ptr<Workbook>> open_xlsx(const InputFile& input, ReadContext& read_context);
Result<std::unique_ptr<Workbook>> open_ods(const InputFile& input, ReadContext& read_context);
/// Excel 5 to 2003. Holds the file in memory.
Result<std::unique_ptr<Workbook>> open_xls(const InputFile& input);

/// Copies no more than the first `most_rows` that hold anything.
Result<SheetRows> copy_sheet(const InputFile& input, const Workbook& workbook, const Sheet& sheet,
                             ReadContext& read_context, size_t most_rows = SIZE_MAX);

std::unexpected<Error> has_password(const InputFile& input);

}  // namespace weir::formats
