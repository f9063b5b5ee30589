#pragma once

#include <arrow/type_fwd.h>

#include <atomic>
#include <functional>
#include <map>
#include <vector>

#include "formats/archives/folder_rules.h"
#include "formats/parts.h"
#include "formats/rejected_row.h"
#include "formats/typing/convert.h"
#include "model/rows.h"

namespace weir::formats {

/// Where a row came from, packed into a number that grows from row to row.
struct RowPosition {
  size_t file = 0;
  int64_t offset = 0;

  int64_t packed() const { return static_cast<int64_t>(file) << 43 | offset; }
  static RowPosition unpack(int64_t bits) {
    return {static_cast<size_t>(bits >> 43), bits & ((int64_t{1} << 43) - 1)};
  }
};

/// The cell that a folder's value is in each row. It points into `folder`.
Cell cell_of(const FolderValue& folder);

/// The rows of a load's files as batches of the requested columns.
class InputRows final : public RowSource {
 public:
  struct FileRules {
    std::vector<std::string> names;  // The column of each field, and then of each folder value.
    std::vector<FolderValue> folder_values;
    Notation notation;
  };
  struct Rules {
    std::vector<ColumnRequest> requests;
    std::vector<FileRules> files;
    bool rejects = false;   // A bad row is left out, instead of failing the reading.
    bool is_final = false;  // Every row was surveyed, so a bad value is no wrong guess.
  };

  /// What the latest reading met.
  struct Counts {
    int64_t read = 0;  // Rejected rows among them.
    int64_t rejected = 0;
    int64_t bare = 0;  // Lines of nothing but delimiters, which are no rows.
    int64_t repeated_headers = 0;
  };

  /// Both are called from any reading thread.
  using Progress = std::function<void(int64_t done, int64_t total)>;
  using RejectSink = std::function<Status(size_t part, const RejectedRow&)>;

  InputRows(const TableFiles& files, Rules rules);

  void report_to(Progress progress) { progress_ = std::move(progress); }
  void reject_to(RejectSink sink) { reject_ = std::move(sink); }

  /// Adds a text column that holds `values[i]` in each row of file `i`. Comes before
  /// `add_positions`, and at most once.
  void add_file_column(Column column, std::vector<std::string> values);

  /// Adds a last column of this name, with each row's packed `RowPosition`.
  void add_positions(const std::string& name);

  Counts counts() const;

  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return parts_.count(); }
  Status read(size_t part, const BatchSink& sink) override;

 private:
  struct Tally {
    std::atomic<int64_t> extent = 0;
    std::atomic<int64_t> read = 0;
    std::atomic<int64_t> rejected = 0;
    std::atomic<int64_t> bare = 0;
    std::atomic<int64_t> repeated_headers = 0;
  };
  /// The first value of a row that does not fit its column.
  struct Misfit {
    size_t request = 0;
    std::string value;
    Error error;
    std::string path;  // Inside a nested column.
  };
  using Misfits = std::map<size_t, Misfit>;  // By row.

  Result<std::shared_ptr<arrow::Array>> to_array(size_t file, Block& block, size_t index,
                                                 Misfits& misfits) const;
  std::string column_of(const Misfit& misfit) const;
  Status check_zone(size_t file, size_t field, const ColumnRequest& request) const;
  void find_null_keys(size_t file, Block& block, const arrow::ArrayVector& arrays,
                      Misfits& misfits) const;
  Result<Batch> to_batch(size_t file, Block& block, Misfits& misfits) const;
  Status reject(size_t part, const TableFile& file, Block& block, const Misfits& misfits) const;
  int64_t total(std::atomic<int64_t> Tally::* figure) const;

  const TableFiles& files_;
  Rules rules_;
  Columns columns_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::vector<int>> fields_;  // By file and request; -1 where the file lacks it.
  std::vector<std::string> file_values_;  // Empty without `add_file_column`.
  Parts parts_;
  std::vector<Tally> tallies_;  // By part.
  Progress progress_;
  RejectSink reject_;
};

}  // namespace weir::formats
