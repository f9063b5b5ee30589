#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "iceberg/format/table_metadata.h"

namespace weir::iceberg {

enum class FileContent { data, position_deletes, equality_deletes };

/// A data file or a delete file. The maps are by field id.
struct DataFile {
  FileContent content = FileContent::data;
  std::string path;
  std::string format = "PARQUET";
  int32_t spec_id = 0;
  Partition partition;
  int64_t record_count = 0;
  int64_t size = 0;
  std::map<int32_t, int64_t> column_sizes;
  std::map<int32_t, int64_t> value_counts;
  std::map<int32_t, int64_t> null_counts;
  std::map<int32_t, int64_t> nan_counts;
  std::map<int32_t, std::string> lower_bounds;
  std::map<int32_t, std::string> upper_bounds;
  std::optional<std::string> key_metadata;
  std::vector<int64_t> split_offsets;
  std::vector<int64_t> equality_ids;
  std::optional<int64_t> sort_order_id;
  std::optional<std::string> referenced_data_file;
  /// Of a data file in format 3. Absent in a new one, which inherits it; reading fills it in.
  std::optional<int64_t> first_row_id;
  /// Where in its Puffin file a deletion vector is.
  std::optional<int64_t> content_offset;
  std::optional<int64_t> content_size;

  bool is_deletion_vector() const { return content_offset.has_value(); }
  /// Tells entries apart. The path does not, since deletion vectors share their file.
  std::string identity() const {
    return content_offset ? path + "#" + std::to_string(*content_offset) : path;
  }
};

/// A column's lower and upper bound in a file; null where it has none.
std::pair<Literal, Literal> bounds_of(const DataFile& file, const Field& column);

enum class EntryStatus { existing, added, deleted };

struct ManifestEntry {
  EntryStatus status = EntryStatus::added;
  SnapshotId snapshot;
  /// Absent in a new entry, which inherits them from the manifest list. Reading fills them in.
  std::optional<int64_t> sequence_number;
  std::optional<int64_t> file_sequence_number;
  DataFile file;

  bool is_live() const { return status != EntryStatus::deleted; }
};

struct PartitionSummary {
  bool contains_null = false;
  std::optional<bool> contains_nan;
  std::optional<std::string> lower_bound;
  std::optional<std::string> upper_bound;
};

/// Stands for the sequence number of the snapshot that a new manifest will be committed in.
constexpr int64_t unassigned_sequence_number = INT64_MAX;

/// A manifest, as a manifest list describes it.
struct ManifestFile {
  std::string path;
  int64_t length = 0;
  int32_t spec_id = 0;
  bool holds_deletes = false;
  int64_t sequence_number = unassigned_sequence_number;
  int64_t min_sequence_number = unassigned_sequence_number;
  SnapshotId added_by;
  std::array<int64_t, 3> files{};  // By EntryStatus.
  std::array<int64_t, 3> rows{};
  bool has_counts = true;  // Version 1 may leave them out.
  std::vector<PartitionSummary> partitions;
  std::optional<std::string> key_metadata;
  std::optional<int64_t> first_row_id;  // Format 3 gives one to each manifest of data files.

  bool may_have_live_files() const { return !has_counts || files[0] + files[1] > 0; }
};

struct EncodedManifest {
  std::string bytes;
  ManifestFile description;  // Lacks only its path.
};

/// Requires entries that all belong to `spec`, and are all data files or all delete files.
EncodedManifest encode_manifest(const std::vector<ManifestEntry>& entries, const Schema& schema,
                                const BoundSpec& spec, SnapshotId added_by, int format_version = 2);
Result<std::vector<ManifestEntry>> decode_manifest(std::string_view bytes,
                                                   const ManifestFile& manifest,
                                                   const BoundSpec& spec);

/// Gives new manifests the snapshot's sequence number. The list is of format 3 where the snapshot
/// has row ids.
std::string encode_manifest_list(const std::vector<ManifestFile>& manifests,
                                 const Snapshot& snapshot);
Result<std::vector<ManifestFile>> decode_manifest_list(std::string_view bytes);

}  // namespace weir::iceberg
