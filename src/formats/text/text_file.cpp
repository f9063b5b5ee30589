#include "formats/text/text_file.h"

#include <arrow/util/utf8.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/text/line_index.h"

namespace weir::formats {
namespace {

/// Whether all of the file is valid UTF-8, and some of it is not ASCII.
Result<bool> is_utf8_beyond_ascii(const InputFile& input, const Cancellation& cancellation) {
  bool is_ascii = true;
  bool is_valid = true;
  const int64_t reached =
      WEIR_TRY(for_each_piece(input, 0, input.size, [&](std::string_view piece) -> Result<size_t> {
        WEIR_TRY(cancellation.check());
        const size_t valid = first_invalid_utf8(piece).value_or(piece.size());
        is_valid = is_valid && piece.size() - valid < 4;  // A character may go on in the next one.
        is_ascii = is_ascii && std::ranges::none_of(piece, [](char c) { return (c & 0x80) != 0; });
        return is_valid ? valid : piece.size();
      }));
  return is_valid && !is_ascii && reached == input.size;
}

Result<InputFile> transcoded(const InputFile& input, int64_t offset, const std::string& encoding,
                             ReadContext& read_context) {
  const Decoder decoder = WEIR_TRY(Decoder::open(encoding));
  return rewritten(input, offset, read_context,
                   [&](std::string_view piece, std::string& out) -> Result<size_t> {
                     if (const auto used = decoder.decode(piece, out)) return *used;
                     return fail(ErrorKind::bad_data, fmt("the text is not valid {}", encoding),
                                 "Name the file's encoding with --encoding.");
                   });
}

bool is_utf8_name(std::string_view encoding) {
  return equal_ignoring_case(encoding, "utf-8") || equal_ignoring_case(encoding, "utf8");
}

}  // namespace

std::optional<size_t> first_invalid_utf8(std::string_view text) {
  [[maybe_unused]] static const bool ready = (arrow::util::InitializeUTF8(), true);
  if (arrow::util::ValidateUTF8(text)) return std::nullopt;
  return valid_utf8_prefix(text);
}

Result<InputFile> rewritten(const InputFile& input, int64_t offset, ReadContext& read_context,
                            const Rewrite& rewrite) {
  File file = WEIR_TRY(File::create(read_context.scratch.new_path(".text")));
  InputFile copy{.name = input.name, .path = file.path()};
  std::string out;
  const int64_t reached = WEIR_TRY(
      for_each_piece(input, offset, input.size, [&](std::string_view piece) -> Result<size_t> {
        WEIR_TRY(read_context.cancellation.check());
        out.clear();
        Result<size_t> used = rewrite(piece, out);
        WEIR_TRY(file.write(out));
        copy.size += std::ssize(out);
        return used ? used
                    : within(fmt("{} line {}", input.name, LineIndex().line_at(copy, copy.size)),
                             used);
      }));
  if (reached != input.size) {
    return fail(ErrorKind::bad_data, fmt("{} ends in the middle of a character", input.name),
                "Check that the file is complete.");
  }
  return copy;
}

Result<Utf8Text> Utf8Text::open(const InputFile& input, const ReadOptions& options,
                                ReadContext& read_context) {
  const std::string start = WEIR_TRY(read_slice(input, 0, 4096));
  const auto mark = byte_order_mark(start);
  Utf8Text text{.file = input,
                .begin = static_cast<int64_t>(mark ? mark->size : 0),
                .encoding = mark ? mark->encoding : options.encoding.value_or("UTF-8")};
  if (is_utf8_name(text.encoding)) {
    // Latin letters in UTF-16 are valid UTF-8 too, with a NUL beside each. No header has one.
    if (!std::string_view(start).substr(0, start.find_first_of("\r\n")).contains('\0')) return text;
    return fail(ErrorKind::bad_data,
                fmt("{} line 1: the text holds a NUL byte, so it is not UTF-8", input.name),
                "Name the file's encoding with --encoding, such as UTF-16LE.");
  }
  if (!mark && !options.insist_on_encoding &&
      WEIR_TRY(is_utf8_beyond_ascii(input, read_context.cancellation))) {
    return fail(
        ErrorKind::bad_data,
        fmt("{} is valid UTF-8, but the pipeline's encoding is {}", input.name, text.encoding),
        fmt("Say which it is with --encoding utf-8 or --encoding {}.", shell_word(text.encoding)));
  }
  text.file =
      WEIR_TRY(transcoded(input, std::exchange(text.begin, 0), text.encoding, read_context));
  return text;
}

std::unexpected<Error> not_utf8(const std::string& place, std::string_view text) {
  return fail(ErrorKind::bad_data,
              fmt("{}: the text is not valid UTF-8 at {}", place, in_quotes(text.substr(0, 12))),
              "Name the file's encoding with --encoding, such as windows-1252 for Western Europe, "
              "windows-1250 for Central Europe or windows-1251 for Cyrillic. Or save it as UTF-8.");
}

}  // namespace weir::formats
