#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "destinations/objectstore/table_site.h"
#include "pipeline/destination.h"

namespace weir::destinations {

/// What a run saves before it writes to an Iceberg table, and again before each commit attempt.
struct WriteIntent {
  struct Attempt {
    iceberg::SnapshotId snapshot;
    std::optional<iceberg::SnapshotId> parent;
  };

  std::string write_id;
  std::string table_uuid;
  std::string data_folder;
  std::string metadata_folder;
  std::optional<iceberg::SnapshotId> base;  // The table's head when the write began.
  bool through_catalog = false;
  bool creates_table = false;
  std::optional<Attempt> attempt;  // Set while one may be under way.
  int64_t rows = 0;
  bool is_from_backup = false;  // The write went on after this was saved.
  /// The metadata file that a first snapshot follows. It may be of a table that this one replaces.
  std::string replaces;

  static WriteIntent for_table(const OpenTable& table);
  static Result<WriteIntent> parse(const std::string& detail);
  std::string serialize() const;
};

Result<pipeline::Settlement> settle_write(TableSite& site, const WriteIntent& intent);
Status remove_write(TableSite& site, const WriteIntent& intent);

}  // namespace weir::destinations
