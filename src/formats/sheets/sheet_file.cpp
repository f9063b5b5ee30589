#include "formats/sheets/sheet_file.h"

#include <algorithm>

#include "base/assert.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/archives/archive.h"
#include "formats/csv/csv_writer.h"
#include "formats/layout/footer.h"
#include "formats/layout/left_out.h"
#include "formats/limits.h"
#include "formats/sheets/sheet_choice.h"
#include "formats/sheets/sheet_rows.h"

namespace weir::formats {
namespace {

struct SheetBlock final : Block {
  size_t rows() const override { return offsets.size(); }
  std::span<const Cell> column(int field) override { return columns[static_cast<size_t>(field)]; }
  int64_t offset_of(size_t row) override { return offsets[row]; }

  std::string text_of(size_t row) override {
    std::string line;
    for (const std::vector<Cell>& cells : columns) {
      if (cells[row].size > 0) append_csv_field(cells[row].text(), line);
      line += ',';
    }
    line.pop_back();
    return line;
  }

  std::vector<std::vector<Cell>> columns;
  std::vector<int64_t> offsets;
};

class SheetFile final : public TableFile {
 public:
  SheetFile(SheetRows rows, Format format, std::string sheet, std::vector<std::string> warnings,
            const Cancellation& cancellation)
      : rows_(std::move(rows)),
        format_(format),
        sheet_(std::move(sheet)),
        warnings_(std::move(warnings)),
        cancellation_(cancellation) {}

  Status find_start(const ReadOptions& options, const Columns& known) {
    const int64_t skipped = options.skip_rows.value_or(0);
    const auto lines =
        WEIR_TRY(rows_.lines(0, lines_to_look_at, rows_.fields_from(skipped + 1, false), skipped));
    data_begin_ = data_end_ = rows_.file.size;
    if (lines.empty() && rows_.file.size <= 16 * piece_size) return {};
    if (lines.empty()) {
      return fail(ErrorKind::bad_data, fmt("{} has no header in its first 4 MiB", name()),
                  "Remove what stands above it.");
    }
    const Header header = find_header(lines, options, known);
    if (header.refusal) return fail(header.refusal->within(place(lines[header.doubted].offset)));
    first_row_ = line_of(lines[header.first].offset);
    data_begin_ = options.header ? WEIR_TRY(end_of_record(lines[header.end - 1].offset))
                                 : lines.front().offset;
    last_header_row_ = options.header ? line_of(lines[header.end - 1].offset) : first_row_ - 1;
    warnings_.append_range(header_warnings(*this, lines, header, options));

    const std::vector<size_t> looked_at = rows_.fields_from(skipped + 1, false);
    const std::vector<std::string>& names =
        header.names.empty() ? lines[header.first].cells : header.names;
    fields_ = rows_.fields_from(first_row_, /*keeps_order=*/!options.header);
    for (size_t column = 0; column < fields_.size(); ++column) {
      if (fields_[column] != SIZE_MAX)
        headers_.push_back(options.header ? names[looked_at[column]] : "");
    }
    leaves_out_header_ = options.header && !options.header_rows && headers_.size() > 1;
    return {};
  }

  Status find_end(const ReadOptions& options) {
    std::vector<Line> lines;
    const std::deque<int64_t>& offsets = rows_.last_offsets;
    const size_t wanted = std::min(footer_lines_wanted(options), offsets.size());
    if (wanted > 0 && !headers_.empty()) {
      const int64_t from = std::max(offsets[offsets.size() - wanted], data_begin_);
      lines = WEIR_TRY(rows_.lines(from, wanted, fields_));
      if (data_end_ - from > 16 * piece_size && !options.skip_footer) lines.clear();
    }
    const size_t footer = WEIR_TRY(find_footer(lines, *this, options));
    int64_t first_footer_row = INT64_MAX;
    if (footer < lines.size()) {
      data_end_ = lines[footer].offset;
      first_footer_row = line_of(data_end_);
      warnings_.append_range(footer_warnings(*this, std::span(lines).subspan(footer), options));
    }
    const auto formula = rows_.uncomputed.upper_bound(static_cast<uint32_t>(last_header_row_));
    if (formula == rows_.uncomputed.end() ||
        std::cmp_greater_equal(formula->first, first_footer_row))
      return {};
    return fail(ErrorKind::bad_data,
                fmt("{} has formulas with no stored result, such as {}", name(),
                    printable(formula->second)),
                "Open and save it in a spreadsheet, which computes them.");
  }

  const std::string& name() const override { return rows_.file.name; }
  const std::vector<std::string>& headers() const override { return headers_; }
  int64_t data_begin() const override { return data_begin_; }
  int64_t data_end() const override { return data_end_; }
  std::string place(int64_t offset) const override {
    return fmt("{} row {}", name(), line_of(offset));
  }

  FileFacts facts() const override {
    return {.name = name(), .format = format_, .skipped_rows = first_row_ - 1, .sheet = sheet_};
  }

  int64_t line_of(int64_t offset) const override {
    SheetRows::RowStart start;
    read_slice(rows_.file, offset, sizeof(start))
        .value_or("")
        .copy(reinterpret_cast<char*>(&start), sizeof(start));
    return start.number;
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings = warnings_;
    if (std::cmp_greater_equal(rows_.merged_from_row, last_header_row_ + 1)) {
      warnings.push_back(
          fmt("{} has merged cells, such as {}. Only the first of them holds the value, and the "
              "others are null.",
              name(), printable(rows_.last_merged)));
    }
    return warnings;
  }

  Result<int64_t> read(int64_t begin, int64_t limit, const BlockUser& use) const override {
    int64_t offset = begin;
    const auto read_piece = [&](std::string_view piece) -> Result<size_t> {
      WEIR_TRY(cancellation_.check());
      std::string_view rest = piece;
      while (true) {
        SheetBlock block = take_block(rest, offset);
        if (block.extent == 0) return piece.size() - rest.size();
        offset += block.extent;
        if (use) WEIR_TRY(use(block));
      }
    };
    return for_each_piece(rows_.file, begin, std::min(limit, data_end()), read_piece);
  }

 private:
  Result<int64_t> end_of_record(int64_t offset) const {
    SheetRows::RowStart start;
    WEIR_TRY(read_slice(rows_.file, offset, sizeof(start)))
        .copy(reinterpret_cast<char*>(&start), sizeof(start));
    return offset + static_cast<int64_t>(sizeof(start) + start.size);
  }

  bool repeats_header(const SheetRow& row) const {
    const auto is_name = [&](const auto& entry) {
      const size_t field = fields_[entry.first];
      return field != SIZE_MAX && trim(entry.second.text()) == headers_[field];
    };
    return leaves_out_header_ && std::ranges::all_of(row.cells, is_name) &&
           std::ssize(row.cells) + std::ranges::count(headers_, "") == std::ssize(headers_);
  }

  SheetBlock take_block(std::string_view& bytes, int64_t offset) const {
    SheetBlock block;
    block.columns.resize(headers_.size());
    const size_t size = bytes.size();
    for (SheetRow row; block.rows() * headers_.size() < most_block_cells && row.take_from(bytes);) {
      const int64_t start = std::exchange(block.extent, static_cast<int64_t>(size - bytes.size()));
      if (repeats_header(row)) {
        ++block.repeated_headers;
        continue;
      }
      block.offsets.push_back(offset + start);
      for (std::vector<Cell>& cells : block.columns) cells.emplace_back();
      for (const auto& [column, cell] : row.cells) {
        if (fields_[column] != SIZE_MAX) block.columns[fields_[column]].back() = cell;
      }
    }
    return block;
  }

  SheetRows rows_;
  Format format_;
  std::string sheet_;
  std::vector<std::string> warnings_;
  const Cancellation& cancellation_;
  std::vector<std::string> headers_;
  std::vector<size_t> fields_;  // By column.
  int64_t first_row_ = 1;
  int64_t last_header_row_ = 0;
  bool leaves_out_header_ = false;  // Where it comes again among the rows.
  int64_t data_begin_ = 0;
  int64_t data_end_ = 0;
};

}  // namespace

Result<std::unique_ptr<TableFile>> open_sheet(const InputFile& input, Format format,
                                              const ReadOptions& options, const Columns& known,
                                              ReadContext& read_context) {
  WEIR_ASSERT(is_workbook(format));
  const auto open_zipped = format == Format::ods ? open_ods : open_xlsx;
  const auto workbook =
      WEIR_TRY(format == Format::xls ? open_xls(input) : open_zipped(input, read_context));
  if (workbook->sheets.empty()) return damaged(input, "it has no sheet");
  std::vector<std::string> warnings;
  const Sheet sheet =
      WEIR_TRY(choose_sheet(input, *workbook, options, known, read_context, warnings));
  SheetRows rows = WEIR_TRY(copy_sheet(input, *workbook, sheet, read_context));
  auto file = std::make_unique<SheetFile>(std::move(rows), format, sheet.name, std::move(warnings),
                                          read_context.cancellation);
  WEIR_TRY(file->find_start(options, known));
  WEIR_TRY(file->find_end(options));
  return file;
}

}  // namespace weir::formats
