#pragma once

#include <optional>
#include <string>
#include <vector>

#include "databricks/statements.h"

// The statements that change a table's rows by their keys.
namespace weir::databricks::statements {

struct MergeRules {
  std::vector<std::string> keys;  // With none, every row is inserted.
  std::string sequence;
  /// The table's rows that have one of these values in that column go first.
  std::string deletes_column;
  std::vector<std::string> deleted_values;
};

/// Requires one staged row for each key.
Sql merge(const TableName& table, const StagedRows& rows, const MergeRules& rules);

struct HistoryRules {
  std::vector<std::string> keys;
  std::string sequence;
  std::string valid_from;
  std::string valid_to;
  std::vector<std::string> ignored;  // A change in these makes no new version.
  /// In microseconds. Nothing where periods take their times from the sequence.
  std::optional<int64_t> run_time;
};

/// Adds staged events to a table of versions, by the rules of iceberg/table/timeline.h.
Sql merge_versions(const TableName& table, const StagedRows& rows, const HistoryRules& rules);

}  // namespace weir::databricks::statements
