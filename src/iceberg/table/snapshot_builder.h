#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "iceberg/format/manifest.h"
#include "iceberg/format/table_change.h"
#include "storage/object_store.h"

namespace weir::iceberg {

/// What one new snapshot does to a table.
struct SnapshotPlan {
  SnapshotId id;
  std::string write_id;  // In the name of every file written for it.
  std::string operation = "append";
  Schema schema;  // The one that `added` were written with. The commit adds it if it is new.
  std::vector<DataFile> added;
  /// Which data and delete files go. Null for none, which spares reading the manifests.
  std::function<bool(const DataFile&)> removes;
  TextMap summary;
  /// Writes every manifest anew, without an entry for any file that has left the table, since an
  /// entry holds some of its file's values.
  bool forgets_removed = false;
};

/// Turns a plan into a commit, writing the manifests and manifest list that it needs. It can be
/// asked again after a conflict: the new files' manifests are then reused.
class SnapshotBuilder {
 public:
  /// `base` is the table as it was when the plan's files were written.
  SnapshotBuilder(storage::ObjectStore& store, const TableMetadata& base, SnapshotPlan plan);

  /// The change that adds the snapshot on top of `current`. Fails with `conflict` where the table
  /// has changed in a way that the written files no longer fit.
  Result<TableChange> build(const TableMetadata& current);

  /// Files of earlier attempts that the latest one does not use.
  const std::vector<std::string>& superseded() const { return superseded_; }

 private:
  Result<bool> needs_schema(const TableMetadata& current) const;
  Result<std::vector<ManifestFile>> carry_over(const TableMetadata& table,
                                               std::vector<DataFile>& removed);
  Status merge_small_manifests(const TableMetadata& table, std::vector<ManifestFile>& manifests);
  Result<std::vector<ManifestFile>> write_manifests(const TableMetadata& table,
                                                    std::vector<ManifestEntry> entries);

  storage::ObjectStore& store_;
  SnapshotPlan plan_;
  std::string uuid_;
  int format_version_;
  int32_t base_schema_id_;
  int32_t base_last_column_id_;
  std::optional<std::vector<ManifestFile>> added_manifests_;
  std::vector<std::string> this_attempt_;
  std::vector<std::string> superseded_;
  int manifests_written_ = 0;
  int attempts_ = 0;
};

}  // namespace weir::iceberg
