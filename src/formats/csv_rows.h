#pragma once

#include <arrow/type_fwd.h>

#include <atomic>
#include <functional>
#include <vector>

#include "formats/convert.h"
#include "formats/csv_parts.h"
#include "model/rows.h"

namespace weir::formats {

/// The rows of CSV files as batches of the requested columns.
class CsvRows final : public RowSource {
 public:
  /// Told the bytes read so far and in all, from any reading thread.
  using Progress = std::function<void(int64_t done, int64_t total)>;

  /// `names` holds the column name of each field of each file.
  CsvRows(const std::vector<CsvFile>& files, const std::vector<std::vector<std::string>>& names,
          std::vector<ColumnRequest> requests, Notation notation, const Cancellation& cancellation);

  void report_to(Progress progress) { progress_ = std::move(progress); }

  /// Rows of bare delimiters, which the latest reading left out.
  int64_t bare_rows() const;

  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return parts_.count(); }
  Status read(size_t part, const BatchSink& sink) override;

 private:
  struct Tally {
    std::atomic<int64_t> bytes = 0;
    std::atomic<int64_t> bare_rows = 0;
  };

  Result<Batch> to_batch(size_t file, CsvBlock& block) const;
  int64_t total(std::atomic<int64_t> Tally::* figure) const;

  const std::vector<CsvFile>& files_;
  std::vector<ColumnRequest> requests_;
  Notation notation_;
  const Cancellation& cancellation_;
  Columns columns_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::vector<int>> fields_;  // By file and request; -1 where the file lacks it.
  CsvParts parts_;
  std::vector<Tally> tallies_;  // By part.
  Progress progress_;
};

}  // namespace weir::formats
