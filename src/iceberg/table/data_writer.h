#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/folder.h"
#include "formats/columnar/parquet_writer.h"
#include "iceberg/format/manifest.h"
#include "model/rows.h"
#include "storage/object_store.h"

namespace weir::iceberg {

/// Where and how one write's data files are made. Safe to share between threads.
struct WriteTarget {
  storage::ObjectStore& store;
  Scratch& scratch;
  const Cancellation& cancellation;
  Schema schema;
  BoundSpec spec;
  std::string folder;
  /// In the name of every file, so that those of a failed write can be found again.
  std::string write_id;
  int64_t file_size = int64_t{256} << 20;  // A new file is begun past this.
  std::atomic<int> files_begun = 0;
};

/// Writes one partition's rows to as many files as their size takes.
class PartitionWriter {
 public:
  PartitionWriter(WriteTarget& target, Partition partition)
      : target_(target), partition_(std::move(partition)) {}

  /// Requires a batch in the shape of the target's schema.
  Status write(const Batch& batch);
  Result<std::vector<DataFile>> finish();

 private:
  Status finish_file();

  WriteTarget& target_;
  Partition partition_;
  DataFile file_;
  std::unique_ptr<storage::ObjectWriter> object_;
  std::unique_ptr<formats::ParquetWriter> parquet_;
  std::vector<DataFile> finished_;
};

/// Writes every row of `source`, whose columns are matched to the schema by name, on all cores.
/// Unpartitioned files come back in the order of their rows. On failure, finished files stay.
Result<std::vector<DataFile>> write_data_files(WriteTarget& target, RowSource& source);

/// The two halves of `write_data_files`. `source` must outlive what is made of it.
Result<std::unique_ptr<RowSource>> in_table_shape(RowSource& source, const Schema& schema);
Result<std::vector<DataFile>> write_shaped_rows(WriteTarget& target, RowSource& rows);

}  // namespace weir::iceberg
