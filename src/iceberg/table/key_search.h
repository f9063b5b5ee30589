#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "iceberg/table/rewrite.h"

// Finds the rows of a table that have one of a source's keys.
namespace weir::iceberg {

/// The positions of these columns in `schema`.
Result<std::vector<int>> column_positions(const Schema& schema,
                                          const std::vector<std::string>& names);

/// `rows` in the shape of `schema`. A last column of events, if they have one, stays last.
Result<std::unique_ptr<RowSource>> in_shape_with_events(RowSource& rows, const Schema& schema);

/// Narrows a table's files down to those whose bounds admit some key of the batches that it is
/// shown.
class Candidates {
 public:
  /// `columns` are positions in `schema`, which the batches have.
  Candidates(const std::vector<ScanTask>& tasks, const Schema& schema, std::vector<int> columns);

  /// Safe from several threads.
  void mark(const Batch& batch);
  bool includes(size_t task) const { return marked_[task]; }

 private:
  /// What a file may hold in one column. A bound that is null is not known.
  struct Range {
    Literal lowest;
    Literal highest;
    bool may_have_nulls = true;

    /// Nulls come first in `sorted`.
    bool admits_one_of(const std::vector<Literal>& sorted) const;
  };

  std::vector<int> columns_;
  std::vector<std::vector<Range>> ranges_;  // By task and column.
  std::vector<std::atomic<bool>> marked_;
};

/// For a rewrite: fails with `conflict` where a file that another writer added has a row whose
/// values in `fields` are wanted.
CheckNewFile refuse_new_keys(storage::ObjectStore& store, std::vector<Field> fields,
                             std::function<bool(const RowKey&)> is_wanted);

std::vector<Field> fields_at(const Schema& schema, const std::vector<int>& columns);

}  // namespace weir::iceberg
