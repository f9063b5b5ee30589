#include "formats/text_file.h"

#include <arrow/util/utf8.h>

#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::formats {
namespace {

using Rewrite = std::function<Result<size_t>(std::string_view piece, std::string& out)>;

/// Copies through `rewrite`. Its errors are given the line that the copy has reached.
Result<InputFile> rewritten(const InputFile& input, int64_t offset, Scratch& scratch,
                            const Cancellation& cancellation, const Rewrite& rewrite) {
  File file = WEIR_TRY(File::create(scratch.new_path(".text")));
  InputFile copy{.name = input.name, .path = file.path()};
  std::string out;
  const int64_t reached = WEIR_TRY(
      for_each_piece(input, offset, input.size, [&](std::string_view piece) -> Result<size_t> {
        WEIR_TRY(cancellation.check());
        out.clear();
        Result<size_t> used = rewrite(piece, out);
        WEIR_TRY(file.write(out));
        copy.size += std::ssize(out);
        return used ? used : within(fmt("{} line {}", input.name, line_at(copy, copy.size)), used);
      }));
  if (reached != input.size) {
    return fail(ErrorKind::bad_data, fmt("{} ends in the middle of a character", input.name),
                "Check that the file is complete.");
  }
  return copy;
}

}  // namespace

Status refuse_other_formats(const InputFile& input, std::string_view start) {
  using namespace std::string_view_literals;
  struct Sign {
    std::string_view start;
    const char* what;
    const char* fix;
  };
  constexpr const char* save = "Weir loads CSV and TSV: save or export it as CSV.";
  constexpr std::array<Sign, 9> signs = {{
      {"\x1F\x8B", "compressed with gzip",
       "Unpack it, or pipe it in: zcat FILE | weir load - --pipeline NAME"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd",
       "Unpack it, or pipe it in: zstdcat FILE | weir load - --pipeline NAME"},
      {"PK\x03\x04", "a zip archive or an Excel workbook", "Unpack it, or save the sheet as CSV."},
      {"\xD0\xCF\x11\xE0", "an Excel workbook", save},
      {"PAR1\x15", "a Parquet file", save},
      {"ARROW1\0"sv, "an Arrow file", save},
      {"%PDF-", "a PDF document", save},
      {"<?xml", "XML", save},
      {"```", "wrapped in a Markdown code fence", "Remove its ``` lines."},
  }};
  for (const Sign& sign : signs) {
    if (!start.starts_with(sign.start)) continue;
    return fail(ErrorKind::unsupported, fmt("{} is {}", input.name, sign.what), sign.fix);
  }
  const std::string_view text = trim(start);
  const std::string_view second = text.empty() ? text : trim(text.substr(1));
  if ((text.starts_with('{') && second.starts_with('"')) ||
      (text.starts_with('[') && second.starts_with('{'))) {
    return fail(ErrorKind::unsupported, fmt("{} is JSON", input.name), save);
  }
  const std::string opening = ascii_lower(text.substr(0, 14));
  if (opening.starts_with("<!doctype html") || opening.starts_with("<html")) {
    return fail(ErrorKind::unsupported, fmt("{} is a web page", input.name),
                "If it was downloaded, check that the link leads to the raw file.");
  }
  return {};
}

std::optional<size_t> first_invalid_utf8(std::string_view text) {
  [[maybe_unused]] static const bool ready = (arrow::util::InitializeUTF8(), true);
  if (arrow::util::ValidateUTF8(text)) return std::nullopt;
  return valid_utf8_prefix(text);
}

Result<bool> has_legacy_encoding(const InputFile& input, const Cancellation& cancellation) {
  int64_t invalid_bytes = 0;
  int64_t valid_sequences = 0;
  int64_t left = input.size;
  WEIR_TRY(for_each_piece(input, 0, input.size, [&](std::string_view piece) -> Result<size_t> {
    WEIR_TRY(cancellation.check());
    // A piece's last bytes may be the start of a character.
    const size_t end = std::ssize(piece) == left ? piece.size() : piece.size() - 3;
    size_t at = 0;
    while (at < end) {
      const size_t valid = first_invalid_utf8(piece.substr(at)).value_or(piece.size() - at);
      valid_sequences +=
          std::ranges::count_if(piece.substr(at, valid), [](char c) { return (c & 0xC0) == 0xC0; });
      at += valid;
      if (at < end) {
        ++invalid_bytes;
        ++at;
      }
    }
    left -= static_cast<int64_t>(at);
    return at;
  }));
  // Legacy text forms a valid sequence only by rare accident.
  return invalid_bytes > valid_sequences * 10;
}

Result<InputFile> transcoded(const InputFile& input, int64_t offset, const std::string& encoding,
                             Scratch& scratch, const Cancellation& cancellation) {
  const Decoder decoder = WEIR_TRY(Decoder::open(encoding));
  return rewritten(input, offset, scratch, cancellation,
                   [&](std::string_view piece, std::string& out) -> Result<size_t> {
                     if (const auto used = decoder.decode(piece, out)) return *used;
                     return fail(ErrorKind::bad_data, fmt("the text is not valid {}", encoding),
                                 "Name the file's encoding with --encoding.");
                   });
}

Result<InputFile> without_padding(const InputFile& input, Dialect dialect, Scratch& scratch,
                                  const Cancellation& cancellation) {
  enum class At { line_start, field_start, bare, quoted, closing };
  At at = At::line_start;
  return rewritten(input, 0, scratch, cancellation,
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

}  // namespace weir::formats
