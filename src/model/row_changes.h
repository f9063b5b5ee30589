#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/int128.h"
#include "model/rows.h"

namespace arrow {
class Array;
}

// What merges, deletes and histories share, whatever the destination.
namespace weir {

/// What a row asks for, in a last column called `event_column`.
enum class RowEvent : int32_t {
  upsert,
  removal,
  /// These two tell a history what an earlier run met. Only the key and the sequence count.
  earlier_upsert,
  earlier_removal,
};
constexpr const char* event_column = "_weir_event";

/// Requires a batch whose last column is that of the events.
RowEvent event_at(const arrow::RecordBatch& batch, int64_t row);

/// What a write did to the table's rows.
struct ChangeCounts {
  int64_t inserted = 0;
  int64_t updated = 0;
  int64_t deleted = 0;
};

/// Stands for a row's values in some columns, within one process. Up to 15 bytes are kept as they
/// are, and more as a hash of 127 bits with a random seed.
struct RowKey {
  uint64_t low = 0;
  uint64_t high = 0;

  uint64_t hash() const;
  auto operator<=>(const RowKey&) const = default;
};

/// One for each row. Keys are equal where columns of the same types have the same values. Null
/// equals null, NaN equals NaN, and -0.0 equals 0.0.
std::vector<RowKey> row_keys(const arrow::RecordBatch& batch, const std::vector<int>& columns);

/// A number or time, as an integer that sorts as the values of that one type do. Nothing for a null
/// or a NaN.
std::optional<Int128> order_at(const arrow::Array& array, int64_t row);

/// The values at these rows, with a null for each -1.
Result<std::shared_ptr<arrow::Array>> take_values(const arrow::Array& array,
                                                  const std::vector<int64_t>& rows);
Result<Batch> take_rows(const arrow::RecordBatch& batch, const std::vector<int64_t>& rows);

/// `source` with each batch changed by `map`, which is told the batch's part and the number of its
/// first row there. It may give an empty batch. `source` must outlive the result.
using BatchMap = std::function<Result<Batch>(const Batch&, size_t part, int64_t first_row)>;
std::unique_ptr<RowSource> map_rows(RowSource& source, Columns columns, BatchMap map);

/// Parts that each read themselves.
class FedRows final : public RowSource {
 public:
  explicit FedRows(Columns columns = {}) : columns_(std::move(columns)) {}

  void add(PartFeed feed) { feeds_.push_back(std::move(feed)); }
  /// `source` must outlive this.
  void add_parts(RowSource& source);

  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return feeds_.size(); }
  Status read(size_t part, const BatchSink& sink) override { return feeds_[part](sink); }

 private:
  Columns columns_;
  std::vector<PartFeed> feeds_;
};

}  // namespace weir
