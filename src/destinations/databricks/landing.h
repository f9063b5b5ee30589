#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "destinations/databricks/connection.h"

// Gets one statement to take effect exactly once, whatever answers are lost.
namespace weir::destinations {

/// What a Databricks load saves before each step.
struct LoadIntent {
  enum class Stage { staging, submitted, landed };

  Stage stage = Stage::staging;
  std::string folder;  // Of the staged parts. Its name is unique to this write.
  std::vector<std::string> parts;
  int64_t rows = 0;
  std::string sql;
  bool can_repeat = false;  // COPY INTO skips the files that it has loaded.
  int64_t submitted_ms = 0;
  std::string statement_id;
  /// Of a statement that stages nothing, and so has no folder: text that its statement alone
  /// contains.
  std::string marker;
  int64_t rows_before = 0;  // In the table, before such a load appends.

  std::optional<ChangeCounts> changes;  // From the statement's result. Not saved.

  bool is_direct() const { return folder.empty(); }
  pipeline::Written written(const TableName& table) const {
    return {rows, {.name = table.qualified(), .statement_id = statement_id}, changes};
  }

  static Result<LoadIntent> parse(const std::string& detail);
  std::string serialize() const;
};

/// Submits the intent's statement and sees it to its end, saving the intent on the way. Fails with
/// `outcome_unknown` where the end could not be learned.
Status land(const Connection& connection, const TableName& table, LoadIntent& intent,
            pipeline::Journal& journal);

/// How the statement of a `submitted` intent ended; still `running` where that cannot be told yet.
/// Unless `patient`, it takes one look, and submits nothing.
Result<databricks::Progress> find_outcome(const Connection& connection, const LoadIntent& intent,
                                          bool patient);

/// Takes the statement's id from its end, where the answer to submitting it was lost.
void note_statement(LoadIntent& intent, const databricks::Progress& end);

/// How many rows the intent's statement wrote. COPY INTO skips files, so for a load on the
/// warehouse only its result can tell, or else the table's growth. Failing both, the most it can
/// be.
int64_t rows_landed(const Connection& connection, const TableName& table, const LoadIntent& intent,
                    const databricks::Progress& end, bool patient);

}  // namespace weir::destinations
