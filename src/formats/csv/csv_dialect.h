#pragma once

#include "formats/csv/csv_records.h"
#include "formats/input_file.h"
#include "formats/read_options.h"

// Whether a file's quotes and backslashes are syntax or text. Any line can show that, so it takes a
// pass over the whole file, which is made only once a piece has such a quote or backslash.
namespace weir::formats {

/// Whether `text` has a quote or backslash whose meaning the options leave open.
bool raises_question(std::string_view text, char delimiter, const ReadOptions& options);

/// A stretch of a UTF-8 file that starts at a record.
struct CsvSpan {
  const InputFile& file;
  int64_t begin = 0;
  char delimiter = ',';
  size_t fields = 0;  // Of a row.
};

/// Fails where the file reads differently both ways, and shows neither to be meant.
Result<Dialect> settle_dialect(const CsvSpan& span, const ReadOptions& options,
                               const Cancellation& cancellation);

}  // namespace weir::formats
