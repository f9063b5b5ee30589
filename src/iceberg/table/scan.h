#pragma once

#include <memory>
#include <vector>

#include "iceberg/format/manifest.h"
#include "storage/object_store.h"

namespace weir::iceberg {

Result<std::vector<ManifestFile>> read_manifest_list(storage::ObjectStore& store,
                                                     const Snapshot& snapshot);

Result<std::vector<ManifestEntry>> read_manifest(storage::ObjectStore& store,
                                                 const TableMetadata& table,
                                                 const ManifestFile& manifest);

/// A data file, and the delete files that may remove some of its rows.
struct ScanTask {
  DataFile file;
  std::vector<std::shared_ptr<const DataFile>> deletes;
  int64_t sequence_number = 0;
};

/// The files of a snapshot, oldest first; none for a null one. Fails, naming it, at anything that
/// Weir could not read correctly.
Result<std::vector<ScanTask>> plan_scan(storage::ObjectStore& store, const TableMetadata& table,
                                        const Snapshot* snapshot);

/// The data files that the snapshot itself added.
Result<std::vector<DataFile>> files_added_by(storage::ObjectStore& store,
                                             const TableMetadata& table, const Snapshot& snapshot);

}  // namespace weir::iceberg
