#include "formats/archives/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/limits.h"

namespace weir::formats {
namespace {

/// libarchive converts names to the thread's locale, and loses those that it cannot hold.
class Utf8Locale {
 public:
  Utf8Locale() {
    static locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  locale_t before_;
};

}  // namespace

std::unexpected<Error> damaged(const InputFile& input, std::string_view reason) {
  return fail(ErrorKind::bad_data,
              fmt("{} is damaged or cut short: {}", input.name, printable(trim(reason))),
              "Download or export it again.");
}

std::unexpected<Error> joined_files(const InputFile& input) {
  return fail(
      ErrorKind::bad_data,
      fmt("{} is several files joined end to end, which its format does not allow", input.name),
      "Name each file, or their folder.");
}

Status count_unpacked(const InputFile& packed, int64_t size, int64_t total,
                      ReadContext& read_context) {
  WEIR_TRY(read_context.cancellation.check());
  read_context.unpacked_bytes += size;
  if (read_context.unpacked_bytes > read_context.most_unpacked_bytes) {
    return fail(ErrorKind::bad_data,
                fmt("{} unpacks to more than the limit of {} MiB", packed.name,
                    with_commas(read_context.most_unpacked_bytes >> 20)),
                "Load it in several parts, or raise WEIR_MAX_UNPACKED_MB.");
  }
  if (total < suspect_unpacked_bytes || total / highest_packing_ratio < packed.size) return {};
  return fail(ErrorKind::bad_data,
              fmt("{} unpacks to more than {} times its size", packed.name, highest_packing_ratio),
              "If that is expected, unpack it yourself and load what it holds.");
}

Archive::Archive(InputFile input, ReadContext& read_context)
    : input_(std::move(input)),
      read_context_(&read_context),
      reader_(archive_read_new(), archive_read_free) {}

Result<Archive> Archive::open(const InputFile& input, ReadContext& read_context) {
  Archive opened(input, read_context);
  archive* const reader = opened.reader_.get();
  // Only the directory at a zip's end shows that no entry is missing.
  archive_read_support_format_zip_seekable(reader);
  archive_read_support_format_tar(reader);
  archive_read_set_options(reader, "tar:read_concatenated_archives");
  if (archive_read_open_filename(reader, input.path.c_str(), piece_size) != ARCHIVE_OK)
    return damaged(input, "its list of files cannot be read");
  return opened;
}

Result<std::optional<std::string>> Archive::next() {
  const Utf8Locale locale;
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(reader_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return failure();
    const char* const path = archive_entry_pathname(entry);
    std::string name = printable(path != nullptr ? path : "(unnamed)");
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
      read_context_->pass_over(fmt("{}/{}", input_.name, name));
      continue;
    }
    if (archive_entry_is_encrypted(entry) != 0) {
      return fail(ErrorKind::unsupported, fmt("{} is protected by a password", input_.name),
                  "Unpack it, and load what it holds.");
    }
    return name;
  }
}

Status Archive::read(const BytesSink& sink) {
  std::string piece(piece_size, '\0');
  while (true) {
    const la_ssize_t size = archive_read_data(reader_.get(), piece.data(), piece.size());
    if (size < 0) return failure();
    if (size == 0) return {};
    WEIR_TRY(count_unpacked(input_, size, unpacked_ += size, *read_context_));
    WEIR_TRY(sink({piece.data(), static_cast<size_t>(size)}));
  }
}

std::unexpected<Error> Archive::failure() const {
  const char* const reason = archive_error_string(reader_.get());
  return damaged(input_, reason != nullptr ? reason : "it ends early");
}

}  // namespace weir::formats
