#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "iceberg/format/table_metadata.h"

// A commit as data, in the vocabulary of the REST specification.
namespace weir::iceberg {

struct AssertTableUuid {
  std::string uuid;
};
/// No snapshot means that the main branch must not exist yet.
struct AssertHead {
  std::optional<SnapshotId> snapshot;
};
struct AssertCurrentSchema {
  int32_t id = 0;
};
struct AssertLastColumnId {
  int32_t id = 0;
};
using Requirement =
    std::variant<AssertTableUuid, AssertHead, AssertCurrentSchema, AssertLastColumnId>;

/// Adds the schema and makes it the current one.
struct UseNewSchema {
  Schema schema;
  int32_t last_column_id = 0;  // The table's, which a dropped column can keep above the schema's.
};
/// Makes a schema that the table has the current one.
struct UseSchema {
  int32_t id = 0;
};
struct AddSnapshot {
  Snapshot snapshot;
};
struct SetHead {
  SnapshotId snapshot;
  std::string retention;  // The branch's `extra`, which a catalog would otherwise reset.
};
struct RemoveSnapshots {
  std::vector<SnapshotId> snapshots;
};
struct SetProperties {
  TextMap properties;
};
struct UpgradeFormat {
  int version = 0;
};
using Update = std::variant<UseNewSchema, UseSchema, AddSnapshot, SetHead, RemoveSnapshots,
                            SetProperties, UpgradeFormat>;

struct TableChange {
  std::vector<Requirement> requirements;
  std::vector<Update> updates;

  void append(const TableChange& other);
};

/// The update that moves `base`'s main branch to `snapshot`.
SetHead move_head(const TableMetadata& base, SnapshotId snapshot);

/// The metadata that follows `base`, which is stored at `base_location` (empty for a new table).
/// Fails with `conflict` where a requirement does not hold.
Result<TableMetadata> apply_change(TableMetadata base, const std::string& base_location,
                                   const TableChange& change);

}  // namespace weir::iceberg
