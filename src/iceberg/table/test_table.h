#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "iceberg/catalog/path_catalog.h"
#include "iceberg/table/snapshot_builder.h"
#include "model/rows.h"
#include "testing/files.h"

// For tests. Whatever returns no `Result` ends the test on an error.
namespace weir::iceberg {

/// Written as `{1L, "a", Literal()}`.
using Row = std::vector<Literal>;
using Rows = std::vector<Row>;

Batch batch_of(const std::shared_ptr<arrow::Schema>& shape, const Rows& rows);
Rows rows_of(const Batch& batch);

/// The rows of the current snapshot in the current schema, oldest file first.
Result<Rows> read_rows(storage::ObjectStore& store, const TableMetadata& table);

/// Rows held in memory, one batch to a part.
class MemoryRows final : public RowSource {
 public:
  MemoryRows(Columns columns, std::vector<Rows> parts)
      : columns_(std::move(columns)), parts_(std::move(parts)) {}

  const Columns& columns() const override { return columns_; }
  size_t parts() const override { return parts_.size(); }
  Status read(size_t part, const BatchSink& sink) override;

 private:
  Columns columns_;
  std::vector<Rows> parts_;
};

/// `id bigint, name string`.
Columns id_and_name();

/// A path table in a folder of its own, created empty. Safe to share between threads.
class TestTable {
 public:
  explicit TestTable(Columns columns = id_and_name(),
                     const std::vector<std::string>& partition_by = {}, TextMap properties = {});

  const std::string& location() const { return location_; }
  Scratch& scratch() const { return folder_.scratch(); }
  storage::ObjectStore& store() const { return *store_; }
  PathCatalog& catalog() { return catalog_; }

  Table load();
  Rows rows();
  /// Those of the current snapshot.
  std::vector<ManifestFile> manifests();

  /// Writes the data files for an append to `base`, evolving its schema to take `source`.
  Result<SnapshotPlan> plan(const Table& base, RowSource& source) const;
  /// The same for rows of the columns that the table was created with.
  SnapshotPlan plan(const Table& base, const Rows& rows) const;

  /// Commits with retries, through `catalog` where one is given.
  Result<Table> commit(const Table& base, const SnapshotPlan& plan, Catalog* catalog = nullptr);
  Table append(const Rows& rows);
  Table overwrite(const Rows& rows);

  // Delete files in the partition of `data`, as another engine writes them. Not yet committed.
  DataFile position_deletes(const DataFile& data, const std::vector<int64_t>& positions);
  DataFile equality_deletes(const DataFile& data, const std::string& column,
                            const std::vector<Literal>& values);
  Table commit_files(std::vector<DataFile> files);

  /// Replaces the current metadata file, for changes that only other engines make.
  void rewrite_metadata(const std::function<void(TableMetadata&)>& edit);

 private:
  DataFile write_deletes(const DataFile& data, const Schema& schema, const Rows& rows);

  TestFolder folder_;
  Columns columns_;
  std::string location_;
  std::shared_ptr<storage::ObjectStore> store_;
  PathCatalog catalog_;
};

}  // namespace weir::iceberg
