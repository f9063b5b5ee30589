#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <memory>
#include <vector>

#include "formats/archives/archive.h"
#include "formats/input_file.h"
#include "formats/read_options.h"
#include "model/rows.h"

namespace weir::formats {

/// A Parquet, Arrow, ORC or Avro file, as groups of rows that can be read apart. It holds nothing
/// open.
struct BatchFile {
  InputFile input;
  Format format = Format::parquet;
  std::shared_ptr<arrow::Schema> schema;
  std::vector<int64_t> group_starts = {0};  // The first row of each, and then the number of rows.
  std::vector<int64_t> group_offsets;       // Where each starts in an Avro file.

  /// Parquet's old INT96 times reach further in microseconds, so they are read in those if they can
  /// be.
  bool has_int96_nanos = false;

  static Result<BatchFile> open(const InputFile& input, Format format);

  /// For a format, while it opens the file.
  Status add_group(int64_t rows);

  /// Hands over the groups from `first` up to `last`, with their own types, checked to be sound.
  Status read(size_t first, size_t last, const BatchSink& sink) const;
};

/// The value, or else an error that says that the file is damaged.
template <class T>
Result<T> sound(const InputFile& input, arrow::Result<T> result) {
  if (!result.ok()) return damaged(input, result.status().message());
  return std::move(result).ValueUnsafe();
}

/// Gives `sink` a batch of the file, once that is checked to be valid throughout.
Status hand_over(const InputFile& input, const Batch& batch, const BatchSink& sink);

}  // namespace weir::formats
