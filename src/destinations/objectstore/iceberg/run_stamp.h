#pragma once

#include <string>
#include <vector>

#include "destinations/objectstore/table_site.h"

// A snapshot says which run made it, so that the table can mend a state that is behind it.
namespace weir::destinations {

/// What a run adds to its snapshot's summary.
TextMap run_stamp(const TableSite& site, const pipeline::RunFacts& facts,
                  const std::string& write_id, int64_t rows);

/// Null where no snapshot that the table still has came from that write.
const iceberg::Snapshot* snapshot_of_write(const TableSite& site,
                                           const iceberg::TableMetadata& table,
                                           const std::string& write_id);

/// Nothing for a snapshot that no run of this install made.
std::optional<pipeline::Run> stamped_run(const TableSite& site, const OpenTable& table,
                                         const iceberg::Snapshot& snapshot);

/// `Destination::missed_runs`.
Result<std::vector<pipeline::Run>> unrecorded_runs(const TableSite& site, const OpenTable& table);

/// What marks the snapshot that takes back a run, and that run's id in a snapshot. Empty in others.
TextMap undo_stamp(const TableSite& site, const std::string& run_id);
std::string undone_run(const TableSite& site, const iceberg::Snapshot& snapshot);

}  // namespace weir::destinations
