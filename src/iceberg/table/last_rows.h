#pragma once

#include <memory>
#include <vector>

#include "model/key_index.h"
#include "model/rows.h"

namespace weir::iceberg {

/// The rows of a source but for those whose key comes again later. Making one reads the source
/// once, keeping only its keys; `read` reads it again.
class LastRows final : public RowSource {
 public:
  /// `key_columns` are positions in `source`'s batches. `watch`, if set, sees each batch, from any
  /// thread. `source` must outlive the result.
  static Result<std::unique_ptr<LastRows>> index(RowSource& source, std::vector<int> key_columns,
                                                 const BatchSink& watch = nullptr);

  LastRows(RowSource& source, std::vector<int> key_columns)
      : source_(source), key_columns_(std::move(key_columns)), rows_by_part_(source.parts()) {}

  const KeyIndex& keys() const { return keys_; }
  int64_t duplicates() const;

  const Columns& columns() const override { return source_.columns(); }
  size_t parts() const override { return source_.parts(); }
  Status read(size_t part, const BatchSink& sink) override;

 private:
  RowSource& source_;
  std::vector<int> key_columns_;
  std::vector<int64_t> rows_by_part_;
  KeyIndex keys_;
};

/// Like `row_key`, but with -0.0 equal to 0.0, as SQL compares them.
void merge_key(const arrow::RecordBatch& batch, const std::vector<int>& columns, int64_t row,
               std::string& key);

}  // namespace weir::iceberg
