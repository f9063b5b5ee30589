#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/json_reader.h"
#include "iceberg/format/partition_spec.h"

// Each `extra` holds the JSON members that are not modelled here, so that a commit keeps them.
namespace weir::iceberg {

using SnapshotId = StrongId<struct SnapshotTag>;

struct Snapshot {
  SnapshotId id;
  std::optional<SnapshotId> parent;
  int64_t sequence_number = 0;
  int64_t timestamp_ms = 0;
  std::string manifest_list;
  TextMap summary;
  std::optional<int32_t> schema_id;
  std::string extra;
  /// In format 3, the row ids that it has given out.
  std::optional<int64_t> first_row_id;
  int64_t added_rows = 0;

  /// A figure of the summary, such as "total-records".
  std::optional<int64_t> figure(const std::string& key) const;
};

struct SnapshotRef {
  SnapshotId snapshot;
  std::string type = "branch";
  std::string extra;
};

struct SnapshotLogEntry {
  int64_t timestamp_ms = 0;
  SnapshotId snapshot;
};

struct MetadataLogEntry {
  int64_t timestamp_ms = 0;
  std::string file;
};

constexpr const char* main_branch = "main";

struct TableMetadata {
  int format_version = 2;
  std::string uuid;
  std::string location;
  int64_t last_sequence_number = 0;
  int64_t last_updated_ms = 0;
  int32_t last_column_id = 0;
  int32_t current_schema_id = 0;
  std::vector<Schema> schemas;
  int32_t default_spec_id = 0;
  int32_t last_partition_id = first_partition_field_id - 1;
  std::vector<PartitionSpec> specs;
  TextMap properties;
  std::vector<Snapshot> snapshots;
  std::map<std::string, SnapshotRef> refs;  // The main branch is the current snapshot.
  std::vector<SnapshotLogEntry> snapshot_log;
  std::vector<MetadataLogEntry> metadata_log;
  int64_t next_row_id = 0;
  std::string extra;
  /// Where the table was written, if it has been found elsewhere since. Never stored.
  std::string moved_from;

  /// Where a file that the table's manifests name is now.
  std::string resolve(const std::string& path) const;

  /// Parsed metadata always has its current schema and default spec.
  const Schema& schema() const { return *find_schema(current_schema_id); }
  const PartitionSpec& spec() const { return *find_spec(default_spec_id); }

  // Null where there is none.
  const Schema* find_schema(int32_t id) const;
  const PartitionSpec* find_spec(int32_t id) const;
  const Snapshot* find_snapshot(SnapshotId id) const;
  const Snapshot* current_snapshot() const;

  std::optional<SnapshotId> head() const;

  /// The current snapshot and those of its ancestors that the table still has, newest first.
  std::vector<const Snapshot*> ancestry() const;

  Result<BoundSpec> bound_spec(int32_t id) const;

  std::string property(const std::string& key, const std::string& fallback = {}) const;
  /// As Java reads one: "true" in any case, and all else is false.
  bool flag_property(const std::string& key, bool fallback) const;
  int64_t number_property(const std::string& key, int64_t fallback) const;

  /// Where new files go, honouring `write.data.path` and `write.metadata.path`.
  std::string data_folder() const;
  std::string metadata_folder() const;
};

/// What a table is created from. The ids in it are proposals, which a catalog may change.
struct NewTable {
  std::string location;  // Empty lets a catalog choose.
  Schema schema;
  PartitionSpec spec;
  TextMap properties;
  int format_version = 2;
};

/// The metadata of `table` before its first snapshot.
TableMetadata initial_metadata(const NewTable& table);

}  // namespace weir::iceberg
