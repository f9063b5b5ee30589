#pragma once

#include <set>
#include <string>
#include <vector>

#include "iceberg/format/table_metadata.h"
#include "storage/object_store.h"

namespace weir::iceberg {

/// Normalized locations.
struct TableFiles {
  std::set<std::string> data;  // With delete and statistics files.
  std::set<std::string> manifests;
  std::set<std::string> manifest_lists;

  bool contains(const std::string& location) const;
};

enum class Purpose {
  keep,  // What the snapshots need. Anything unreadable is an error, since its files would be lost.
  remove,  // All that they name, even as deleted. What an earlier removal took is passed over.
};

/// The files that `snapshots` of `table` refer to.
Result<TableFiles> files_of(storage::ObjectStore& store, const TableMetadata& table,
                            const std::vector<Snapshot>& snapshots, Purpose purpose);

/// Removes the objects side by side.
Status remove_all(storage::ObjectStore& store, const std::vector<std::string>& locations);

}  // namespace weir::iceberg
