// Tells formats apart by their first bytes.

#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "base/text.h"
#include "formats/archives/unpack.h"
#include "formats/columnar/columnar_table.h"
#include "formats/csv/csv_file.h"
#include "formats/excel/sheet_file.h"
#include "formats/json/json_documents.h"
#include "formats/json/json_file.h"
#include "formats/table_file.h"

namespace weir::formats {
namespace {

using namespace std::string_view_literals;

/// The first characters, as far as they are ASCII, whatever the encoding.
std::string ascii_start(std::string start) {
  if (const auto mark = byte_order_mark(start)) start.erase(0, mark->size);
  std::erase(start, '\0');
  return std::string(trim(start));
}

/// A CSV header can start with a bracket too, as in `[id],[name]`.
bool starts_like_json(std::string_view text) {
  while (is_comment(text))
    text = trim(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
  if (text.starts_with('\x1E')) text.remove_prefix(1);
  if (text.size() < 2) return false;
  const std::string_view rest = trim(text.substr(1));
  if (rest.empty()) return false;
  if (text[0] == '{') {
    const std::string_view line = rest.substr(0, rest.find_first_of(",\r\n"));
    return rest[0] == '"' || rest[0] == '}' || line.contains(':');
  }
  const bool is_plain_list = rest.find_first_not_of("0123456789.,- \r\n\t") == rest.find(']');
  return text[0] == '[' && ("{[]\""sv.contains(rest[0]) || (is_plain_list && text.ends_with(']')));
}

Status refuse_other_content(const InputFile& input, std::string_view start, std::string_view text) {
  struct Sign {
    std::string_view start;
    const char* what;
    const char* fix;
  };
  constexpr const char* save = "Save or export it as CSV, JSON, xlsx or Parquet.";
  constexpr const char* raw = "If it was downloaded, check that the link leads to the raw file.";
  constexpr std::array<Sign, 15> signs = {{
      {"\xD0\xCF\x11\xE0", "an old or password-protected Excel workbook",
       "Save it as xlsx without a password, or as CSV."},
      {"%PDF-", "a PDF document", save},
      {"Obj\x01", "an Avro file", save},
      {"ORC\n", "an ORC file", save},
      {"SQLite format 3\0"sv, "an SQLite database", save},
      {"7z\xBC\xAF", "a 7-Zip archive", "Unpack it, or pack it with zip, gzip or zstd."},
      {"\xFD"
       "7zXZ",
       "compressed with xz", "Unpack it, or pipe it in: xzcat FILE | weir load - --pipeline NAME"},
      {"\x04\x22\x4D\x18", "compressed with lz4",
       "Unpack it, or pipe it in: lz4cat FILE | weir load - --pipeline NAME"},
      {"Rar!\x1A", "a RAR archive", "Unpack it, or pack it with zip, gzip or zstd."},
      {"{\\rtf", "a rich text document", "Save it as plain text."},
      {"<?xml", "XML", save},
      {"```", "wrapped in a Markdown code fence", "Remove its ``` lines."},
      {"<!doctype html", "a web page", raw},
      {"<html", "a web page", raw},
      {"version https://git-lfs", "a Git LFS pointer", "Fetch the file itself with git lfs pull."},
  }};
  for (const Sign& sign : signs) {
    const bool is_orc = sign.start == "ORC\n";  // Which a one-column CSV could start with too.
    if (is_orc && !start.contains('\0')) continue;
    if (start.starts_with(sign.start) || ascii_lower(text.substr(0, 20)).starts_with(sign.start))
      return fail(ErrorKind::unsupported, fmt("{} is {}", input.name, sign.what), sign.fix);
  }
  return {};
}

Result<Format> format_of(const InputFile& input, const ReadOptions& options) {
  const std::string start = WEIR_TRY(read_slice(input, 0, 64 << 10));
  if (start.starts_with("PAR1\x15") || (start.starts_with("PAR1") && start.contains('\0')))
    return Format::parquet;
  if (start.starts_with("ARROW1\0"sv) || start.starts_with("\xFF\xFF\xFF\xFF"))
    return Format::arrow;
  if (start.starts_with("PK\x03\x04")) return Format::xlsx;  // Other archives have been unpacked.
  if (options.format) return *options.format;
  const std::string text = ascii_start(start);
  WEIR_TRY(refuse_other_content(input, start, text));
  return starts_like_json(text) ? Format::json : Format::csv;
}

Result<std::unique_ptr<TableFile>> open_table(const InputFile& input, const ReadOptions& options,
                                              const Columns& known, ReadContext& read_context) {
  switch (const Format format = WEIR_TRY(format_of(input, options))) {
    case Format::csv: return open_csv(input, options, known, read_context);
    case Format::json: return open_json(input, options, known, read_context);
    case Format::xlsx: return open_sheet(input, options, known, read_context);
    default: return open_columnar(input, format, options, read_context);
  }
}

}  // namespace

Result<TableFiles> open_tables(const std::vector<InputFile>& inputs, const ReadOptions& options,
                               const Columns& known, ReadContext& read_context) {
  TableFiles tables;
  for (const InputFile& packed : inputs) {
    for (const InputFile& input : WEIR_TRY(unpack(packed, read_context)))
      tables.push_back(WEIR_TRY(open_table(input, options, known, read_context)));
  }
  return tables;
}

}  // namespace weir::formats
