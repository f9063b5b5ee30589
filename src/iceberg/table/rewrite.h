#pragma once

#include <functional>
#include <vector>

#include <optional>
#include "iceberg/format/deletion_vector.h"
#include "iceberg/table/data_writer.h"
#include "iceberg/table/scan.h"
#include "model/row_changes.h"

namespace weir::iceberg {

/// New files that take the place of some of a table's.
struct Rewrite {
  std::vector<DataFile> added;
  /// For `SnapshotPlan`: the old data files, and the delete files that applied to them alone.
  std::function<bool(const DataFile&)> removes;
  /// Fails with `conflict` where the table has since changed what the rewrite read.
  std::function<Status(const TableMetadata& current)> check;
  int64_t files_rewritten = 0;
};

/// Given each data file that another writer added after the rewrite began.
using CheckNewFile = std::function<Status(const TableMetadata& current, const ScanTask& task)>;

/// Takes rows out of a table's files. In format 2 it writes each file again without them, and in
/// format 3 it writes deletion vectors.
class RowRemoval {
 public:
  /// Has `target` write row lineage from now on. The arguments must outlive this.
  RowRemoval(WriteTarget& target, const TableMetadata& table, const std::vector<ScanTask>& tasks);

  /// Requires a live row. Different tasks may be given from different threads.
  void remove(size_t task, int64_t position);
  /// The rewrite fails where another writer changes this task's rows first, as for one with
  /// removals.
  void depend_on(size_t task);
  int64_t count() const;

  /// Writes the files, with `added`, which are in the shape of the target's schema. With `purge`,
  /// writes again also the files that have earlier deletes, and writes no vector.
  Result<Rewrite> finish(RowSource& added, CheckNewFile check_new_file, bool purge = false);

 private:
  WriteTarget& target_;
  const TableMetadata& table_;
  const std::vector<ScanTask>& tasks_;
  std::vector<std::optional<Positions>> removed_;  // By task.
};

/// Hands over the rows of one file in the shape of the target's schema.
using TaskFeed = std::function<Status(const ScanTask&, const BatchSink&)>;
/// Given the bytes done and their total, from any thread.
using Progress = std::function<void(int64_t done, int64_t total)>;

/// Writes a new file for each of `tasks`, with the rows that `feed` gives for it.
Result<std::vector<DataFile>> copy_files(WriteTarget& target, const std::vector<ScanTask>& tasks,
                                         const TaskFeed& feed, const Progress& progress);

/// The `removes` and `check` for replacing every file of `base`, which are `tasks`.
Rewrite replacing_all(storage::ObjectStore& store, const TableMetadata& base,
                      const std::vector<ScanTask>& tasks);

/// Makes the table hold just the rows of `wanted`. Those that it lacks are copied: a file that has
/// once left a table must not come back, since an expiry by another engine may then delete it.
Result<Rewrite> restore_files(WriteTarget& target, const TableMetadata& table,
                              std::vector<ScanTask> wanted, const Progress& progress);

/// How much has to be gained for files to be written again.
enum class Compaction {
  thorough,  // Any two small files of a partition, and any file with deletes or an earlier spec.
  /// Only once a partition has many small files, and leaving alone those that outweigh the rest. So
  /// a row is written again only a few times in its life.
  routine,
};

/// Rewrites files into large ones. `added` is empty and `removes` null where there is nothing to
/// gain.
Result<Rewrite> compact_files(WriteTarget& target, const TableMetadata& table,
                              Compaction effort = Compaction::thorough);

}  // namespace weir::iceberg
