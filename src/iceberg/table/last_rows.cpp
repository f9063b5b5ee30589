#include "iceberg/table/last_rows.h"

#include <arrow/record_batch.h>

#include <mutex>
#include <numeric>

#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/task_reader.h"

namespace weir::iceberg {
namespace {

int64_t position_of(size_t part, int64_t row) { return static_cast<int64_t>(part) << 44 | row; }

}  // namespace

void merge_key(const arrow::RecordBatch& batch, const std::vector<int>& columns, int64_t row,
               std::string& key) {
  key.clear();
  const arrow::ArrayVector& arrays = batch.columns();
  for (const int column : columns) {
    Literal value = value_at(*arrays[static_cast<size_t>(column)], row);
    if (auto* real = std::get_if<double>(&value); real != nullptr && *real == 0) *real = 0;
    append_key(value, key);
  }
}

Result<std::unique_ptr<LastRows>> LastRows::index(RowSource& source, std::vector<int> key_columns,
                                                  const BatchSink& watch) {
  auto rows = std::make_unique<LastRows>(source, std::move(key_columns));
  std::mutex mutex;
  WEIR_TRY(for_each_part(source, [&](size_t part, const PartFeed& feed) {
    std::string key;
    return feed([&](const Batch& batch) -> Status {
      if (watch) WEIR_TRY(watch(batch));
      const std::scoped_lock lock(mutex);
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        merge_key(*batch, rows->key_columns_, row, key);
        rows->keys_.add(key, position_of(part, rows->rows_by_part_[part]++));
      }
      return {};
    });
  }));
  return rows;
}

int64_t LastRows::duplicates() const {
  return std::reduce(rows_by_part_.begin(), rows_by_part_.end()) - keys_.size();
}

Status LastRows::read(size_t part, const BatchSink& sink) {
  int64_t seen = 0;
  bool is_same_input = true;
  std::string key;
  WEIR_TRY(source_.read(part, [&](const Batch& batch) -> Status {
    const Batch kept = WEIR_TRY(keep_rows(batch, [&](int64_t row) {
      merge_key(*batch, key_columns_, row, key);
      const int64_t last = keys_.last_position(key).value_or(-1);
      is_same_input = is_same_input && last >= position_of(part, seen + row);
      return last == position_of(part, seen + row);
    }));
    seen += batch->num_rows();
    return kept->num_rows() == 0 ? Status() : sink(kept);
  }));
  if (is_same_input && seen == rows_by_part_[part]) return {};
  return fail(ErrorKind::bad_data, "the input changed while it was being read",
              "Load it once it has been written completely.");
}

}  // namespace weir::iceberg
