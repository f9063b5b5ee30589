#include "formats/sheets/sheet_rows.h"

#include <algorithm>
#include <cstring>

#include "base/assert.h"
#include "base/text.h"
#include "formats/archives/archive.h"
#include "formats/limits.h"
#include "formats/sheets/workbook.h"

namespace weir::formats {
namespace {

constexpr size_t most_last_offsets = 1'001;  // The longest footer, and the row above it.

template <class T>
void append_bytes(const T& value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

template <class T>
T take_bytes(std::string_view& bytes) {
  T value;
  std::memcpy(&value, bytes.begin(), sizeof(T));
  bytes.remove_prefix(sizeof(T));
  return value;
}

}  // namespace

std::string cell_name(uint32_t row, size_t column) {
  std::string letters;
  for (size_t rest = column + 1; rest > 0; rest = (rest - 1) / 26)
    letters.insert(0, 1, static_cast<char>('A' + (rest - 1) % 26));
  return letters + std::to_string(row);
}

Status SheetWriter::add_cell(uint32_t row, size_t column, std::string_view text, Form form) {
  if (text.empty()) return {};
  if (column >= widest_sheet || row == 0) return damaged(input_, "a cell lies outside its sheet");
  if (text.size() + cells_.size() > longest_record)
    return damaged(input_, fmt("row {} is longer than 64 MiB", row));
  append_bytes(
      SheetRows::CellStart{static_cast<uint32_t>(text.size()), static_cast<uint16_t>(column), form},
      cells_);
  cells_ += text;
  rows_.last_rows.resize(std::max(rows_.last_rows.size(), column + 1));
  rows_.last_rows[column] = std::max(rows_.last_rows[column], row);
  return {};
}

Status SheetWriter::end_row(uint32_t row) {
  if (cells_.empty()) return {};
  WEIR_ASSERT(!is_full());
  --rows_left_;
  rows_.last_offsets.push_back(copied_ + std::ssize(held_));
  if (rows_.last_offsets.size() > most_last_offsets) rows_.last_offsets.pop_front();
  append_bytes(SheetRows::RowStart{static_cast<uint32_t>(cells_.size()), row}, held_);
  held_ += cells_;
  cells_.clear();
  if (std::ssize(held_) < piece_size) return {};
  // One shared or repeated text can fill any number of cells, so the limits on unpacking apply.
  WEIR_TRY(count_unpacked(input_, 0, copied_ += std::ssize(held_), read_context_));
  return file_.write(std::exchange(held_, {}));
}

void SheetWriter::note_merged(uint32_t row, std::string_view range) {
  if (row <= rows_.merged_from_row) return;
  rows_.merged_from_row = row;
  rows_.last_merged = range;
}

void SheetWriter::note_uncomputed(uint32_t row, size_t column) {
  if (rows_.uncomputed.size() < 10'000) rows_.uncomputed.try_emplace(row, cell_name(row, column));
}

Result<SheetRows> SheetWriter::finish() {
  WEIR_TRY(file_.write(held_));
  rows_.file = {input_.name, file_.path(), WEIR_TRY(file_.size())};
  return std::move(rows_);
}

Result<SheetRows> copy_sheet(const InputFile& input, const Workbook& workbook, const Sheet& sheet,
                             ReadContext& read_context, size_t most_rows) {
  SheetWriter out(input, read_context,
                  WEIR_TRY(File::create(read_context.scratch.new_path(".sheet"))), most_rows);
  WEIR_TRY(workbook.read(sheet, out));
  return out.finish();
}

std::unexpected<Error> has_password(const InputFile& input) {
  return fail(ErrorKind::unsupported, fmt("{} is a password-protected workbook", input.name),
              "Save it without a password, or as CSV.");
}

Result<std::vector<Line>> SheetRows::lines(int64_t offset, size_t count,
                                           std::span<const size_t> fields,
                                           int64_t skipped_rows) const {
  const std::string bytes = WEIR_TRY(read_slice(file, offset, 16 * piece_size));
  const auto width = static_cast<size_t>(
      std::ranges::count_if(fields, [](size_t field) { return field != SIZE_MAX; }));
  std::vector<Line> lines;
  std::string_view rest = bytes;
  uint32_t previous = 0;
  for (SheetRow row; lines.size() < count;) {
    const int64_t at = offset + std::ssize(bytes) - std::ssize(rest);
    if (!row.take_from(rest)) break;
    std::vector<std::string> cells(width);
    for (const auto& [column, cell] : row.cells) {
      if (fields[column] != SIZE_MAX) cells[fields[column]] = cell.text();
    }
    Line line(std::move(cells), at, previous > 0 && row.number > previous + 1);
    if (line.filled == 0 || std::cmp_less_equal(row.number, skipped_rows)) continue;
    previous = row.number;
    lines.push_back(std::move(line));
  }
  return lines;
}

std::vector<size_t> SheetRows::fields_from(int64_t first_row, bool keeps_order) const {
  std::vector<size_t> fields(last_rows.size(), SIZE_MAX);
  size_t count = 0;
  for (size_t column = 0; column < fields.size(); ++column) {
    const bool is_used =
        last_rows[column] > 0 && std::cmp_greater_equal(last_rows[column], first_row);
    if (is_used || (keeps_order && count > 0)) fields[column] = count++;
  }
  return fields;
}

bool SheetRow::take_from(std::string_view& bytes) {
  std::string_view rest = bytes;
  if (rest.size() < sizeof(SheetRows::RowStart)) return false;
  const auto start = take_bytes<SheetRows::RowStart>(rest);
  if (rest.size() < start.size) return false;
  bytes = rest.substr(start.size);
  number = start.number;
  cells.clear();
  for (rest = rest.substr(0, start.size); !rest.empty();) {
    const auto cell = take_bytes<SheetRows::CellStart>(rest);
    cells.emplace_back(cell.column, Cell::of(rest.substr(0, cell.size), cell.form));
    rest.remove_prefix(cell.size);
  }
  return true;
}

}  // namespace weir::formats
