#pragma once

#include <string>
#include <vector>

#include "iceberg/table/merge.h"

namespace weir::iceberg {

struct HistoryRequest {
  RowSource& rows;  // End in a column of events. No two upserts have one key and sequence.
  std::vector<std::string> keys;
  std::string sequence;  // Empty where each row is later than all that the table has.
  std::string valid_from;
  std::string valid_to;
  std::vector<std::string> ignored;  // A change in these makes no new version.
  /// In microseconds. Nothing where periods take their times from the sequence.
  std::optional<int64_t> run_time;
};

/// Writes the files that add the rows to a table of versions, as `plan_versions` decides.
Result<Merge> merge_versions(WriteTarget& target, const TableMetadata& table,
                             const HistoryRequest& request);

}  // namespace weir::iceberg
