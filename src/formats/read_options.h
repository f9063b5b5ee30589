#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace weir::formats {

enum class Format { csv, json, xlsx, xls, ods, parquet, arrow, orc, avro };

constexpr bool is_workbook(Format format) {
  return format >= Format::xlsx && format <= Format::ods;
}
/// Whether its files state the types of their columns.
constexpr bool has_own_types(Format format) { return format >= Format::parquet; }

enum class DecimalMark { point, comma };
enum class DateOrder { day_first, month_first };
/// The year from which a spreadsheet counts its days.
enum class DateSystem { from_1900, from_1904 };
enum class OnBadRow { fail, reject };
/// With `backslash`, a CSV file is a database's dump: `\N` is null, and `\"` a quote.
enum class Escapes { none, backslash };

/// How numbers and dates are written. Where one is unset, only values that cannot be misread are
/// accepted.
struct Notation {
  std::optional<DecimalMark> decimal_mark;
  std::optional<DateOrder> date_order;
  std::optional<DateSystem> date_serials;  // Set where a number may stand for a date.
  std::optional<int64_t> century_from;     // The earliest year that two digits can mean.
  bool truncates_nanos = false;            // A time may lose what is finer than a microsecond.
  bool converts_to_utc = false;            // A `timestamp` takes a time with an offset, in UTC.
  /// With no mark, 1.234 is as doubtful as 1,234. Otherwise its point is a decimal point.
  bool doubts_points = false;

  bool operator==(const Notation&) const = default;
};

/// What is known about files before they are read. The rest is worked out from their content.
struct ReadOptions {
  std::optional<char> delimiter;
  /// A pipeline's usual delimiter gives way where a file plainly has another.
  bool insist_on_delimiter = false;
  bool header = true;
  std::optional<int64_t> header_rows;  // Rows that make the header, whatever they look like.
  bool quotes = true;
  /// Between tabs or pipes, quotes are otherwise text where the file shows that they are.
  bool insist_on_quotes = false;
  std::optional<Escapes> escapes;
  std::optional<std::string> encoding;
  /// A pipeline's usual encoding is refused for a file that is sound UTF-8.
  bool insist_on_encoding = false;
  std::optional<int64_t> skip_rows;    // Lines above the header.
  std::optional<int64_t> skip_footer;  // Lines below the last row, blank ones aside.
  Notation notation;
  /// The decimal mark was saved with another delimiter, and says nothing of comma-separated files.
  bool is_mark_of_other_delimiter = false;
  /// The file is a program's plain output: every line below the first is a row, even one of
  /// nothing but nulls.
  bool keeps_bare_rows = false;
  std::optional<Format> format;
  std::optional<std::string> sheet;    // A name, or else a number from 1.
  std::optional<int64_t> sheet_index;  // From 0.
  std::optional<std::string> records;  // The member of a JSON object that lists the rows.
  std::optional<OnBadRow> on_bad_row;

  bool rejects() const { return on_bad_row == OnBadRow::reject; }
  bool operator==(const ReadOptions&) const = default;
};

/// The name of a pipeline's only column where it keeps each JSON document whole.
constexpr const char* document_column = "_json";

/// One ASCII character, `\t`, or a name such as "tab" or "semicolon".
Result<char> parse_delimiter(std::string_view text);

/// "commas", "tabs" and so on.
std::string delimiter_name(char delimiter);

}  // namespace weir::formats
