#include "formats/csv_file.h"

#include "base/encoding.h"
#include "base/text.h"
#include "base/wording.h"
#include "formats/text_file.h"

namespace weir::formats {
namespace {

constexpr int64_t start_size = int64_t{1} << 20;
constexpr size_t longest_record = size_t{64} << 20;
constexpr size_t most_columns = 10'000;

bool is_utf8_name(std::string_view encoding) {
  return equal_ignoring_case(encoding, "utf-8") || equal_ignoring_case(encoding, "utf8");
}

}  // namespace

Result<CsvFile> CsvFile::open(const InputFile& input, const CsvOptions& options, Scratch& scratch,
                              const Cancellation& cancellation) {
  CsvFile file;
  file.original_ = input;
  file.options_ = options;
  WEIR_TRY(file.prepare(scratch, cancellation));
  return file;
}

Status CsvFile::prepare(Scratch& scratch, const Cancellation& cancellation) {
  const std::string start = WEIR_TRY(read_slice(original_, 0, start_size));
  const auto mark = announced_encoding(start);
  const std::string encoding = mark ? mark->encoding : options_.encoding.value_or("UTF-8");
  auto begin = static_cast<int64_t>(mark ? mark->size : 0);
  WEIR_TRY(
      refuse_other_formats(original_, std::string_view(start).substr(static_cast<size_t>(begin))));

  text_ = original_;
  encoding_known_ = encoding_known_ || mark || options_.encoding;
  if (!is_utf8_name(encoding)) {
    text_ =
        WEIR_TRY(transcoded(original_, std::exchange(begin, 0), encoding, scratch, cancellation));
  } else if (!encoding_known_ && first_invalid_utf8(start).value_or(start_size) + 4 < start_size) {
    WEIR_TRY(confirm_encoding(scratch, cancellation));
    if (encoding_guessed_) return {};
  }
  WEIR_TRY(find_data(begin));
  if (!layout_.padded) return {};
  text_ = WEIR_TRY(without_padding(text_, layout_.dialect, scratch, cancellation));
  return find_data(begin);
}

Status CsvFile::confirm_encoding(Scratch& scratch, const Cancellation& cancellation) {
  if (std::exchange(encoding_known_, true)) return {};
  if (!WEIR_TRY(has_legacy_encoding(original_, cancellation))) return {};
  options_.encoding = "Windows-1252";
  encoding_guessed_ = true;
  return prepare(scratch, cancellation);
}

Status CsvFile::find_data(int64_t begin) {
  const std::string start = WEIR_TRY(read_slice(text_, begin, start_size));
  const bool is_whole = begin + std::ssize(start) == text_.size;
  layout_ = find_layout(start, is_whole, options_);
  if (layout_.headers.size() > most_columns || (!is_whole && layout_.data_offset == start.size())) {
    return fail(ErrorKind::bad_data,
                fmt("{} has no header of up to {} columns in its first megabyte", name(),
                    with_commas(most_columns)),
                "Check that it is a CSV file, and that no quote in its first line is left open.");
  }
  const std::string_view above = std::string_view(start).substr(0, layout_.data_offset);
  if (const auto invalid = first_invalid_utf8(above)) {
    return fail(
        ErrorKind::bad_data,
        fmt("{}: the text is not valid UTF-8", place(begin + static_cast<int64_t>(*invalid))),
        "Name the file's encoding with --encoding.");
  }
  if (const auto fault = whole_records(above, layout_.dialect, true).fault;
      fault && !options_.skip_rows) {
    return quote_failure(*fault, above, begin);
  }
  data_begin_ = begin + static_cast<int64_t>(layout_.data_offset);

  // Blank lines at the end are no rows, even in a file of one column.
  const int64_t tail_begin = std::max(data_begin_, text_.size - (int64_t{64} << 10));
  const std::string tail = WEIR_TRY(read_slice(text_, tail_begin, text_.size));
  data_end_ = tail_begin + static_cast<int64_t>(tail.find_last_not_of("\r\n") + 1);
  if (layout_.headers.empty()) data_end_ = data_begin_;
  return {};
}

std::vector<std::string> CsvFile::warnings() const {
  std::vector<std::string> warnings;
  if (encoding_guessed_) {
    warnings.push_back(
        fmt("{} is not UTF-8, so it was read as Windows-1252. If its letters look "
            "wrong, name its encoding with --encoding.",
            name()));
  }
  if (!layout_.titles.empty()) {
    warnings.push_back(fmt(
        "{}: passed over {} above the header, starting with {}. Set that with --skip-rows.", name(),
        count_of(std::ssize(layout_.titles), "title line"), in_quotes(layout_.titles.front())));
  }
  return warnings;
}

std::string CsvFile::place(int64_t offset) const {
  return fmt("{} line {}", name(), line_at(text_, offset));
}

Result<int64_t> CsvFile::read(int64_t begin, int64_t limit, const Cancellation& cancellation,
                              const BlockUser& use) const {
  CsvBlock block(layout_.dialect, static_cast<int>(layout_.headers.size()));
  int64_t offset = begin;
  return for_each_piece(
      text_, begin, std::min(limit, data_end_), [&](std::string_view piece) -> Result<size_t> {
        WEIR_TRY(cancellation.check());
        const WholeRecords whole =
            whole_records(piece, layout_.dialect, offset + std::ssize(piece) == data_end_);
        if (use && whole.size > 0) {
          WEIR_TRY(parse(block, piece.substr(0, whole.size), offset));
          WEIR_TRY(use(block));
        }
        if (whole.fault) return quote_failure(*whole.fault, piece, offset);
        if (whole.size == 0 && piece.size() >= longest_record) {
          return fail(ErrorKind::bad_data, fmt("{}: the row is longer than 64 MiB", place(offset)),
                      "Look for a quote that is opened there and never closed.");
        }
        offset += static_cast<int64_t>(whole.size);
        return whole.size;
      });
}

Status CsvFile::parse(CsvBlock& block, std::string_view records, int64_t offset) const {
  if (const auto invalid = first_invalid_utf8(records)) {
    return fail(
        encoding_known_ ? ErrorKind::bad_data : ErrorKind::wrong_guess,
        fmt("{}: the text is not valid UTF-8 at {}", place(offset + static_cast<int64_t>(*invalid)),
            in_quotes(records.substr(*invalid, 12))),
        "Save the whole file in one encoding, and name it with --encoding unless it is UTF-8.");
  }
  const auto ragged = block.parse(records, offset);
  if (!ragged) return {};
  const bool too_many = std::cmp_greater(ragged->fields, layout_.headers.size());
  return fail(
      ErrorKind::bad_data,
      fmt("{}: the row has {} where {} has {}: {}",
          place(offset + (ragged->text.begin() - records.begin())),
          count_of(ragged->fields, "field"), options_.header ? "the header" : "the first row",
          layout_.headers.size(), in_quotes(ragged->text)),
      fmt("{} If the file is not separated by {}, pass --delimiter; for lines above the header, "
          "pass --skip-rows.",
          too_many ? "Put quotes around values that hold the delimiter."
                   : "Complete or remove that row, and check that the file was not cut short.",
          delimiter_name(layout_.dialect.delimiter)));
}

std::unexpected<Error> CsvFile::quote_failure(const QuoteFault& fault, std::string_view text,
                                              int64_t offset) const {
  const std::string_view rest = text.substr(fault.opened_at);
  return fail(
      ErrorKind::bad_data,
      fmt("{}: the quote that opens {} {}", place(offset + static_cast<int64_t>(fault.opened_at)),
          in_quotes(rest.substr(1, rest.find_first_of("\r\n") - 1)),
          fault.unclosed ? "is never closed" : "is not closed at the end of a field"),
      "Close it, and double any quote inside the value. If quotes mean nothing in this file, pass "
      "--no-quotes.");
}

}  // namespace weir::formats
