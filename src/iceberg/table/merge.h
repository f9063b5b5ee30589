#pragma once

#include <string>
#include <vector>

#include "iceberg/table/rewrite.h"

namespace weir::iceberg {

struct MergeRequest {
  RowSource& rows;                // May end in a column of events.
  std::vector<std::string> keys;  // With none, the rows are appended.
  std::string sequence;           // Empty where a later row always wins.
  /// If set, the table's rows that equal one of these in its columns go first.
  RowSource* deletes = nullptr;
};

struct Merge {
  Rewrite rewrite;
  int64_t rows = 0;        // Of the source: one for each key.
  int64_t duplicates = 0;  // Of the source that another row with the same key displaced.
  int64_t outdated = 0;    // Of `rows`, that a newer row in the table outranks.
  ChangeCounts counts;
};

/// Writes the files that replace or remove whole rows by their keys. A null in a key matches null.
Result<Merge> merge_rows(WriteTarget& target, const TableMetadata& table,
                         const MergeRequest& request);

}  // namespace weir::iceberg
