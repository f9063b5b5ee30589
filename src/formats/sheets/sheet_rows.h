#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "formats/input_file.h"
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

  /// The field of each column, or `SIZE_MAX` for one that is empty from `first_row` down. With
  /// `keeps_order`, only those before the first field are left out.
  std::vector<size_t> fields_from(int64_t first_row, bool keeps_order) const;

  /// The rows from `offset` on as lines, with a cell for each column that `fields` has a field for.
  /// Ends after `count` of them, or 4 MiB.
  Result<std::vector<Line>> lines(int64_t offset, size_t count, std::span<const size_t> fields,
                                  int64_t skipped_rows = 0) const;
};

constexpr size_t widest_sheet = 16'384;

/// "B7", for a row from 1 and a column from 0.
std::string cell_name(uint32_t row, size_t column);

/// Makes `SheetRows` of the cells of any workbook. Rows count from 1, and columns from 0.
class SheetWriter {
 public:
  /// Both references must outlive this.
  SheetWriter(const InputFile& input, ReadContext& read_context, File file, size_t most_rows)
      : input_(input), read_context_(read_context), file_(std::move(file)), rows_left_(most_rows) {}

  /// Leaves out a cell with no text.
  Status add_cell(uint32_t row, size_t column, std::string_view text, Form form);
  /// Follows the row's cells. Requires that this is not full.
  Status end_row(uint32_t row);
  bool is_full() const { return rows_left_ == 0; }

  /// `range` starts in `row`.
  void note_merged(uint32_t row, std::string_view range);
  void note_uncomputed(uint32_t row, size_t column);

  Result<SheetRows> finish();

 private:
  const InputFile& input_;
  ReadContext& read_context_;
  File file_;
  size_t rows_left_;
  SheetRows rows_;
  int64_t copied_ = 0;
  std::string held_;   // Whole rows that are not yet in the file.
  std::string cells_;  // Of the current row.
};

/// One record of `SheetRows`.
struct SheetRow {
  uint32_t number = 0;
  std::vector<std::pair<uint16_t, Cell>> cells;  // With their columns.

  /// Takes the first record off `bytes`, which its cells point into. False unless it is whole.
  bool take_from(std::string_view& bytes);
};

}  // namespace weir::formats
