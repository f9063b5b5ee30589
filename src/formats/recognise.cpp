// Tells formats apart by their first bytes.

#include <algorithm>
#include <array>
#include <mutex>

#include "base/encoding.h"
#include "base/parallel.h"
#include "base/text.h"
#include "formats/archives/unpack.h"
#include "formats/avro/encoding.h"
#include "formats/columnar/columnar_table.h"
#include "formats/csv/csv_file.h"
#include "formats/json/json_documents.h"
#include "formats/json/json_file.h"
#include "formats/limits.h"
#include "formats/sheets/compound_file.h"
#include "formats/sheets/sheet_file.h"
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
  constexpr std::array<Sign, 12> signs = {{
      {"%PDF-", "a PDF document", save},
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
    if (start.starts_with(sign.start) || ascii_lower(text.substr(0, 20)).starts_with(sign.start))
      return fail(ErrorKind::unsupported, fmt("{} is {}", input.name, sign.what), sign.fix);
  }
  return {};
}

/// A header like ORCID starts with the same letters, but no text has a NUL or ORC's last bytes.
Result<bool> is_orc(const InputFile& input, std::string_view start) {
  if (!start.starts_with("ORC")) return false;
  const std::string end = WEIR_TRY(read_slice(input, std::max<int64_t>(input.size - 8, 0), 8));
  return end.starts_with("\x82\xF4\x03\x03ORC") || start.substr(0, 512).contains('\0');
}

Result<Format> format_of(const InputFile& input, const ReadOptions& options) {
  const std::string start = WEIR_TRY(read_slice(input, 0, 64 << 10));
  if (start.starts_with("PAR1\x15") || (start.starts_with("PAR1") && start.contains('\0')))
    return Format::parquet;
  if (start.starts_with("ARROW1\0"sv) || start.starts_with("\xFF\xFF\xFF\xFF"))
    return Format::arrow;
  if (start.starts_with(avro::magic)) return Format::avro;
  if (WEIR_TRY(is_orc(input, start))) return Format::orc;
  if (start.starts_with(compound_file_magic.substr(0, 4))) return Format::xls;
  if (start.starts_with("PK\x03\x04")) return Format::xlsx;  // Or ods. Archives have been unpacked.
  if (options.format) return *options.format;
  const std::string text = ascii_start(start);
  WEIR_TRY(refuse_other_content(input, start, text));
  return starts_like_json(text) ? Format::json : Format::csv;
}

Result<std::unique_ptr<TableFile>> open_table(const InputFile& input, const ReadOptions& options,
                                              const Columns& known, ReadContext& read_context,
                                              std::mutex& workbooks) {
  Format format = WEIR_TRY(format_of(input, options));
  if (has_own_types(format)) return open_columnar(input, format, options, read_context);
  if (is_workbook(format)) {
    const std::scoped_lock lock(workbooks);
    if (format != Format::xls)
      format = WEIR_TRY(zipped_workbook(input, read_context)).value_or(format);
    return open_sheet(input, format, options, known, read_context);
  }
  return format == Format::json ? open_json(input, options, known, read_context)
                                : open_csv(input, options, known, read_context);
}

}  // namespace

Result<TableFiles> open_tables(const std::vector<InputFile>& inputs, const ReadOptions& options,
                               const Columns& known, ReadContext& read_context) {
  std::vector<InputFile> files;
  for (const InputFile& packed : inputs) files.append_range(WEIR_TRY(unpack(packed, read_context)));
  TableFiles tables(files.size());
  std::mutex workbooks;  // Reading one changes the context, and can take much memory.
  const auto open = [&](size_t i) -> Status {
    tables[i] = WEIR_TRY(open_table(files[i], options, known, read_context, workbooks));
    return {};
  };
  WEIR_TRY(
      parallel_for(files.size(), open,
                   std::clamp<size_t>(files.size() / fewest_files_for_a_core, 1, worker_count())));
  return tables;
}

}  // namespace weir::formats
