#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "iceberg/format/manifest.h"
#include "model/rows.h"
#include "storage/object_store.h"

namespace parquet::arrow {
class FileReader;
}

namespace weir::iceberg {

/// One of a table's Parquet files, read by field id. Delete files are not applied here.
class ParquetFile {
 public:
  /// `store` must outlive it.
  static Result<ParquetFile> open(storage::ObjectStore& store, const TableMetadata& table,
                                  const DataFile& file);

  /// Whether a reader that knows only field ids gets the right values for `schema`: no column
  /// has to come from the partition, be found by name or be converted.
  bool is_self_contained(const Schema& schema) const;

  /// Hands every row to `sink` in order, in the shape of `schema`. Reads only those columns, and
  /// one row group at a time. A column that the file has in another type is converted exactly.
  Status read(const Schema& schema, const BatchSink& sink) const;

  /// Says whether to keep a row group, which is described like a file with only its rows.
  using KeepGroup = std::function<bool(const DataFile&)>;

  /// Makes a sparse file at `path` that holds the values of only `schema`'s columns, and whose
  /// footer lists only the row groups to keep. Reading any other column of it fails. Returns false,
  /// having made none, where the footer does not say which bytes a reader needs. Requires
  /// `is_self_contained(schema)`.
  Result<bool> copy_sparse(const Schema& schema, const KeepGroup& keep, const std::string& path,
                           const Cancellation& cancellation) const;

 private:
  /// The part of `schema` whose statistics in this file can be taken for Iceberg's bounds.
  Schema with_usable_statistics(const Schema& schema) const;
  /// `schema`, with the file's own fields for the columns that have been replaced.
  Schema as_stored(const Schema& schema) const;
  Status read_stored(const Schema& schema, const BatchSink& sink) const;
  Status read_group(int group, const std::vector<int>& leaves,
                    const std::shared_ptr<arrow::Schema>& labelled,
                    const std::shared_ptr<arrow::Schema>& shape, const BatchSink& sink) const;

  std::string path_;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes_;
  std::shared_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<arrow::Schema> columns_;  // With the ids that the file or the name mapping gives.
  bool has_own_ids_ = true;
  std::map<int32_t, Field> stand_ins_;  // The file's fields, by the other ids of their columns.
  std::map<int32_t, Literal> partition_values_;  // By source column, for identity partitions.
};

}  // namespace weir::iceberg
