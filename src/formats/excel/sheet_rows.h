#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "formats/excel/workbook.h"
#include "formats/layout/lines.h"
#include "formats/typing/cell.h"

namespace weir::formats {

/// A sheet's rows that hold anything, copied to a file of records that can be read at any offset.
struct SheetRows {
  /// Starts each record. Its cells follow, each a `CellStart` and a text.
  struct RowStart {
    uint32_t size = 0;  // Of the cells.
    uint32_t number = 0;
  };
  struct CellStart {
    uint32_t size = 0;
    uint16_t column = 0;
    Form form = Form::written;
    uint8_t unused = 0;
  };

  InputFile file;
  std::vector<uint32_t> last_rows;  // By column: the last row with a value there, or 0.
  std::string last_merged;          // Such as "A2:A5".
  uint32_t merged_from_row = 0;     // The row at which that range starts.
  /// Formulas with no stored result: the first of each row that has one, by the row's number.
  std::map<uint32_t, std::string> uncomputed;
  std::deque<int64_t> last_offsets;  // Where the last records start.

  /// Copies no more than the first `most_rows`.
  static Result<SheetRows> copy(const InputFile& input, const Workbook& workbook,
                                const SharedStrings& strings, const Sheet& sheet,
                                ReadContext& read_context, size_t most_rows = SIZE_MAX);

  /// The field of each column, or `SIZE_MAX` for one that is empty from `first_row` down. With
  /// `keeps_order`, only those before the first field are left out.
  std::vector<size_t> fields_from(int64_t first_row, bool keeps_order) const;

  /// The rows from `offset` on as lines, with a cell for each column that `fields` has a field for.
  /// Ends after `count` of them, or 4 MiB.
  Result<std::vector<Line>> lines(int64_t offset, size_t count, std::span<const size_t> fields,
                                  int64_t skipped_rows = 0) const;
};

/// One record of `SheetRows`.
struct SheetRow {
  uint32_t number = 0;
  std::vector<std::pair<uint16_t, Cell>> cells;  // With their columns.

  /// Takes the first record off `bytes`, which its cells point into. False unless it is whole.
  bool take_from(std::string_view& bytes);
};

}  // namespace weir::formats
