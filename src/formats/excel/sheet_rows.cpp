#include "formats/excel/sheet_rows.h"

#include <cstring>

#include "base/text.h"
#include "formats/archives/archive.h"
#include "formats/excel/workbook_xml.h"
#include "formats/limits.h"

namespace weir::formats {
namespace {

constexpr size_t widest_sheet = 16'384;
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

/// Takes the letters off a reference such as "AB12", and returns their column, from 0.
size_t take_column(std::string_view& reference) {
  size_t column = 0;
  for (; !reference.empty() && is_ascii_letter(reference[0]); reference.remove_prefix(1))
    column = std::min(column * 26 + (reference[0] & 0x1F), widest_sheet + 1);
  return column - 1;
}

class SheetCopier final : public XmlHandler {
 public:
  SheetCopier(const InputFile& input, const Workbook& workbook, ReadContext& read_context,
              const SharedStrings& strings, File file, size_t most_rows)
      : input_(input),
        workbook_(workbook),
        read_context_(read_context),
        strings_(strings),
        file_(std::move(file)),
        rows_left_(most_rows) {}

  Status open(std::string_view name, const XmlAttributes& attributes) override {
    if (name == "c") {
      reference_ = attributes["r"];
      std::string_view rest = reference_;
      column_ = rest.empty() ? column_ + 1 : take_column(rest);
      type_ = attributes["t"];
      style_ = static_cast<size_t>(parse_integer(attributes["s"]).value_or(0));
      value_.clear();
      has_formula_ = false;
    } else if (name == "row") {
      row_ = static_cast<uint32_t>(parse_integer(attributes["r"]).value_or(row_ + 1));
      column_ = SIZE_MAX;
    } else if (name == "rPh") {
      in_reading_aid_ = true;
    } else if (name == "mergeCell") {
      note_merged(attributes["ref"]);
    }
    return {};
  }

  Status close(std::string_view name, std::string_view text) override {
    if (name == "v" || (name == "t" && !in_reading_aid_)) append_unescaped(text, value_);
    if (name == "f") has_formula_ = true;
    if (name == "rPh") in_reading_aid_ = false;
    if (value_.size() + cells_.size() > longest_record)
      return damaged(input_, fmt("row {} is longer than 64 MiB", row_));
    if (name == "c") return end_cell();
    return name == "row" ? end_row() : Status();
  }

  Result<SheetRows> finish() {
    WEIR_TRY(file_.write(held_));
    rows_.file = {input_.name, file_.path(), WEIR_TRY(file_.size())};
    return std::move(rows_);
  }

 private:
  Status end_cell() {
    if (value_.empty() && has_formula_ && type_ != "str" && rows_.uncomputed.size() < 10'000)
      rows_.uncomputed.try_emplace(row_, reference_.empty() ? fmt("row {}", row_) : reference_);
    if (value_.empty()) return {};
    const bool is_number = type_.empty() || type_ == "n";
    const auto& styles = workbook_.styles;
    const NumberFormat style = style_ < styles.size() ? styles[style_] : NumberFormat{};
    const bool is_text = is_number ? style.is_text : type_ != "b" && type_ != "e" && type_ != "d";
    if (type_ == "s") {
      const auto text = WEIR_TRY(strings_.at(parse_integer(trim(value_)).value_or(-1)));
      if (!text) return damaged(input_, fmt("a cell in row {} has lost its text", row_));
      value_ = *text;
    } else if (type_ == "b") {
      value_ = value_ == "0" || value_ == "false" ? "false" : "true";
    } else if (is_number) {
      value_ = style.text_of(trim(value_), workbook_.date_system);
    }
    if (value_.empty()) return {};
    if (column_ >= widest_sheet || row_ == 0)
      return damaged(input_, "a cell lies outside its sheet");
    append_bytes(
        SheetRows::CellStart{static_cast<uint32_t>(value_.size()), static_cast<uint16_t>(column_),
                             is_text ? Form::string : Form::exact},
        cells_);
    cells_ += value_;
    rows_.last_rows.resize(std::max(rows_.last_rows.size(), column_ + 1));
    rows_.last_rows[column_] = std::max(rows_.last_rows[column_], row_);
    return {};
  }

  Status end_row() {
    if (cells_.empty()) return {};
    is_done = --rows_left_ == 0;
    rows_.last_offsets.push_back(copied_ + std::ssize(held_));
    if (rows_.last_offsets.size() > most_last_offsets) rows_.last_offsets.pop_front();
    append_bytes(SheetRows::RowStart{static_cast<uint32_t>(cells_.size()), row_}, held_);
    held_ += cells_;
    cells_.clear();
    // One shared text can fill any number of cells, so the copy is held to the limits too.
    if (std::ssize(held_) < piece_size) return {};
    WEIR_TRY(count_copied(std::ssize(held_)));
    return file_.write(std::exchange(held_, {}));
  }

  void note_merged(std::string_view range) {
    std::string_view rest = range;
    take_column(rest);
    const auto row =
        static_cast<uint32_t>(parse_integer(rest.substr(0, rest.find(':'))).value_or(0));
    if (row <= rows_.merged_from_row) return;
    rows_.merged_from_row = row;
    rows_.last_merged = range;
  }

  Status count_copied(int64_t size) {
    return count_unpacked(input_, 0, copied_ += size, read_context_);
  }

  const InputFile& input_;
  const Workbook& workbook_;
  ReadContext& read_context_;
  const SharedStrings& strings_;
  File file_;
  size_t rows_left_;
  SheetRows rows_;
  int64_t copied_ = 0;
  std::string held_;
  uint32_t row_ = 0;
  std::string cells_;
  std::string reference_;
  size_t column_ = 0;
  std::string type_;
  size_t style_ = 0;
  std::string value_;
  bool has_formula_ = false;
  bool in_reading_aid_ = false;
};

}  // namespace

Result<SheetRows> SheetRows::copy(const InputFile& input, const Workbook& workbook,
                                  const SharedStrings& strings, const Sheet& sheet,
                                  ReadContext& read_context, size_t most_rows) {
  File file = WEIR_TRY(File::create(read_context.scratch.new_path(".sheet")));
  SheetCopier copier(input, workbook, read_context, strings, std::move(file), most_rows);
  if (!WEIR_TRY(read_part(input, sheet.part, read_context, copier)))
    return damaged(input, fmt("it lacks the cells of sheet {}", sheet.name));
  return copier.finish();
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
