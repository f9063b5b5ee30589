#include "formats/csv/csv_file.h"

#include "base/text.h"
#include "base/wording.h"
#include "formats/csv/csv_block.h"
#include "formats/csv/csv_dialect.h"
#include "formats/csv/csv_escapes.h"
#include "formats/csv/csv_layout.h"
#include "formats/layout/footer.h"
#include "formats/layout/left_out.h"
#include "formats/limits.h"
#include "formats/text/line_index.h"
#include "formats/text/text_file.h"

namespace weir::formats {
namespace {

constexpr int64_t start_size = int64_t{1} << 20;

/// A copy without the spaces that follow delimiters.
Result<InputFile> without_padding(const InputFile& input, Dialect dialect,
                                  ReadContext& read_context) {
  enum class At { line_start, field_start, bare, quoted, closing };
  At at = At::line_start;
  return rewritten(input, 0, read_context,
                   [&](std::string_view piece, std::string& out) -> Result<size_t> {
                     for (const char c : piece) {
                       if (c == ' ' && at == At::field_start) continue;
                       out += c;
                       if (at == At::quoted) {
                         if (c == '"') at = At::closing;
                       } else if (c == dialect.delimiter) {
                         at = At::field_start;
                       } else if (c == '\n' || c == '\r') {
                         at = At::line_start;
                       } else {
                         at = c == '"' && dialect.quotes && at != At::bare ? At::quoted : At::bare;
                       }
                     }
                     return piece.size();
                   });
}

/// A piece that grew to hold one long record may hold millions of short ones after it.
std::string_view first_block(std::string_view records, Dialect dialect) {
  if (std::ssize(records) <= piece_size) return records;
  const size_t size = whole_records(records.substr(0, piece_size), dialect, false).size;
  if (size > 0) return records.substr(0, size);
  std::string_view rest = records;
  take_record(rest, dialect);
  return records.substr(0, records.size() - rest.size());
}

class CsvFile final : public TableFile {
 public:
  CsvFile(InputFile input, ReadOptions options, Columns known, ReadContext& read_context)
      : original_(std::move(input)),
        options_(std::move(options)),
        known_(std::move(known)),
        read_context_(read_context) {}

  Status open() {
    text_ = WEIR_TRY(Utf8Text::open(original_, options_, read_context_));
    const std::string start = WEIR_TRY(read_start());
    layout_ = find_layout(start, is_whole(start), options_, known_);
    if (layout_.padded) {
      text_.file = WEIR_TRY(without_padding(text_.file, layout_.dialect, read_context_));
    }
    is_dialect_sure_ = options_.keeps_bare_rows;
    const char delimiter = layout_.dialect.delimiter;
    const bool is_open = !is_dialect_sure_ && raises_question(start, delimiter, options_);
    return find_data(is_open ? WEIR_TRY(sure_dialect()) : Dialect{delimiter, options_.quotes});
  }

  const std::string& name() const override { return original_.name; }
  const std::vector<std::string>& headers() const override { return layout_.headers; }
  int64_t data_begin() const override { return data_begin_; }
  int64_t data_end() const override { return data_end_; }
  int64_t line_of(int64_t offset) const override { return lines_->line_at(text_.file, offset); }
  std::string place(int64_t offset) const override {
    return fmt("{} line {}", name(), line_of(offset));
  }

  FileFacts facts() const override {
    return {name(),
            Format::csv,
            text_.encoding,
            layout_.dialect.delimiter,
            skipped_rows_,
            "",
            layout_.dialect.has_escapes};
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings = warnings_;
    if (layout_.headers.empty() && options_.skip_rows > 0 && text_.file.size > text_.begin)
      warnings.push_back(
          fmt("{}: --skip-rows passed over all of it. Check that it holds no rows.", name()));
    return warnings;
  }

  Status survey_all() override {
    return is_dialect_sure_ ? Status() : find_data(WEIR_TRY(sure_dialect()));
  }

  Result<int64_t> read(int64_t begin, int64_t limit, const BlockUser& use) const override {
    const Dialect dialect = layout_.dialect;
    CsvBlock block(dialect, static_cast<int>(layout_.headers.size()), options_.keeps_bare_rows);
    if (options_.header && !options_.header_rows) block.leave_out_header(layout_.headers);
    int64_t offset = begin;
    const auto read_piece = [&](std::string_view piece) -> Result<size_t> {
      WEIR_TRY(read_context_.cancellation.check());
      if (!is_dialect_sure_ && raises_question(piece, dialect.delimiter, options_)) {
        return fail(ErrorKind::wrong_guess, fmt("{} has a late quote or backslash", name()));
      }
      const std::string copy = dialect.has_escapes ? masked(piece, dialect.delimiter) : "";
      if (dialect.has_escapes) piece = copy;
      const WholeRecords whole =
          whole_records(piece, dialect, offset + std::ssize(piece) == data_end_);
      for (size_t done = 0; use && done < whole.size;) {
        const std::string_view records =
            first_block(piece.substr(done, whole.size - done), layout_.dialect);
        WEIR_TRY(parse(block, records, offset + static_cast<int64_t>(done)));
        WEIR_TRY(use(block));
        done += records.size();
      }
      if (whole.fault) return quote_failure(*whole.fault, piece, offset);
      if (whole.size == 0 && piece.size() >= longest_record) {
        return fail(ErrorKind::bad_data, fmt("{}: the row is longer than 64 MiB", place(offset)),
                    "Look for a quote that is opened there and never closed.");
      }
      offset += static_cast<int64_t>(whole.size);
      return whole.size;
    };
    return for_each_piece(text_.file, begin, std::min(limit, data_end_), read_piece);
  }

 private:
  Result<std::string> read_start() const { return read_slice(text_.file, text_.begin, start_size); }
  bool is_whole(std::string_view start) const {
    return text_.begin + std::ssize(start) == text_.file.size;
  }

  Result<Dialect> sure_dialect() {
    is_dialect_sure_ = true;
    return settle_dialect({text_.file, text_.begin + static_cast<int64_t>(layout_.header_offset),
                           layout_.dialect.delimiter, layout_.headers.size()},
                          options_, read_context_.cancellation);
  }

  Status find_data(Dialect dialect) {
    const int64_t begin = text_.begin;
    const std::string start = WEIR_TRY(read_start());
    lines_ = std::make_unique<LineIndex>();
    layout_ = layout_in(dialect, start, is_whole(start), options_, known_);
    if (layout_.headers.size() > most_columns ||
        (!is_whole(start) && layout_.data_offset == start.size())) {
      return fail(ErrorKind::bad_data,
                  fmt("{} has no header of up to {} columns in its first megabyte", name(),
                      with_commas(most_columns)),
                  "Check that it is a CSV file, and that no quote in its first line is left open.");
    }
    const std::string_view above = std::string_view(start).substr(0, layout_.data_offset);
    if (const auto invalid = first_invalid_utf8(above))
      return not_utf8(place(begin + static_cast<int64_t>(*invalid)), above.substr(*invalid));
    if (const auto fault = whole_records(above, dialect, true).fault;
        fault && !options_.skip_rows && !dialect.has_escapes) {
      return quote_failure(*fault, above, begin);
    }
    for (Line& line : layout_.lines) line.offset += begin;
    const Header& header = layout_.header;
    if (header.refusal)
      return fail(header.refusal->within(place(layout_.lines[header.doubted].offset)));
    data_begin_ = begin + static_cast<int64_t>(layout_.data_offset);
    skipped_rows_ = line_of(begin + static_cast<int64_t>(layout_.header_offset)) - 1;
    // A load may have many files, each of which would keep these.
    warnings_ = header_warnings(*this, std::exchange(layout_.lines, {}), header, options_);
    data_end_ = data_begin_;
    return layout_.headers.empty() ? Status() : find_end();
  }

  Status find_end() {
    const int64_t tail_begin = std::max(data_begin_, text_.file.size - piece_size);
    const std::string tail = WEIR_TRY(read_slice(text_.file, tail_begin, text_.file.size));
    // Blank lines at the end are no rows, even in a file of one column.
    const auto end_before = [&](int64_t offset) {
      const auto rows = std::string_view(tail).substr(0, static_cast<size_t>(offset - tail_begin));
      return tail_begin + static_cast<int64_t>(rows.find_last_not_of("\r\n") + 1);
    };
    const bool keeps_blanks = options_.keeps_bare_rows && layout_.headers.size() == 1;
    data_end_ = keeps_blanks ? text_.file.size : end_before(text_.file.size);
    if (!is_dialect_sure_ && raises_question(tail, layout_.dialect.delimiter, options_))
      return survey_all();
    const size_t wanted = footer_lines_wanted(options_);
    const std::vector<Line> lines =
        last_lines(tail, tail_begin, tail_begin == data_begin_, layout_, wanted);
    if (options_.skip_footer && lines.size() < wanted && tail_begin > data_begin_) {
      return fail(ErrorKind::bad_data,
                  fmt("{}: its last {} cannot be told apart", name(),
                      count_of(*options_.skip_footer, "line")),
                  "Check their quotes, or remove them and leave out --skip-footer.");
    }
    const Result<size_t> footer = find_footer(lines, *this, options_);
    if (!footer && footer.error().kind == ErrorKind::wrong_guess) return survey_all();
    if (WEIR_TRY(footer) == lines.size()) return {};
    const int64_t footer_begin = lines[*footer].offset;
    const auto below =
        std::string_view(tail).substr(static_cast<size_t>(footer_begin - tail_begin));
    if (const auto invalid = first_invalid_utf8(below))
      return not_utf8(place(footer_begin + static_cast<int64_t>(*invalid)), below.substr(*invalid));
    data_end_ = end_before(footer_begin);
    warnings_.append_range(footer_warnings(*this, std::span(lines).subspan(*footer), options_));
    return {};
  }

  Status parse(CsvBlock& block, std::string_view records, int64_t offset) const {
    if (const auto invalid = first_invalid_utf8(records)) {
      return not_utf8(place(offset + static_cast<int64_t>(*invalid)), records.substr(*invalid));
    }
    WEIR_TRY(within(name(), block.parse(records, offset)));
    for (const RaggedRecord& ragged : block.ragged()) {
      const int64_t at = offset + (ragged.text.begin() - records.begin());
      WEIR_TRY(take_bad_record({at, ragged.text, ragged_error(ragged)}, options_, block));
    }
    return {};
  }

  Error ragged_error(const RaggedRecord& ragged) const {
    const bool too_many = std::cmp_greater(ragged.fields, layout_.headers.size());
    return {
        ErrorKind::bad_data,
        fmt("the row has {} where {} has {}: {}", count_of(ragged.fields, "field"),
            options_.header ? "the header" : "the first row", layout_.headers.size(),
            in_quotes(ragged.text)),
        fmt("{} If the file is not separated by {}, pass --delimiter; for lines above the header, "
            "pass --skip-rows, and for lines below the rows, --skip-footer.",
            too_many ? "Put quotes around values that hold the delimiter."
                     : "Complete or remove that row, and check that the file was not cut short.",
            delimiter_name(layout_.dialect.delimiter))};
  }

  std::unexpected<Error> quote_failure(const QuoteFault& fault, std::string_view text,
                                       int64_t offset) const {
    const std::string_view rest = text.substr(fault.opened_at);
    return fail(
        ErrorKind::bad_data,
        fmt("{}: the quote that opens {} {}", place(offset + static_cast<int64_t>(fault.opened_at)),
            in_quotes(rest.substr(1, rest.find_first_of("\r\n") - 1)),
            fault.unclosed ? "is never closed" : "is not closed at the end of a field"),
        "Close it, and double any quote inside the value. If quotes mean nothing in this file, "
        "pass --no-quotes; if a backslash escapes them, --escapes backslash.");
  }

  InputFile original_;
  ReadOptions options_;
  Columns known_;
  ReadContext& read_context_;
  Utf8Text text_;
  std::unique_ptr<LineIndex> lines_;
  CsvLayout layout_;
  bool is_dialect_sure_ = false;
  std::vector<std::string> warnings_;
  int64_t skipped_rows_ = 0;
  int64_t data_begin_ = 0;
  int64_t data_end_ = 0;
};

}  // namespace

Result<std::unique_ptr<TableFile>> open_csv(const InputFile& input, const ReadOptions& options,
                                            const Columns& known, ReadContext& read_context) {
  auto file = std::make_unique<CsvFile>(input, options, known, read_context);
  WEIR_TRY(file->open());
  return file;
}

}  // namespace weir::formats
