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

  static Result<LoadIntent> parse(const std::string& detail);
  std::string serialize() const;
};

/// Submits the intent's statement and sees it to its end, saving the intent on the way. Fails with
/// `outcome_unknown` where the end could not be learned.
Status land(const Connection& connection, LoadIntent& intent, pipeline::Journal& journal);

/// How the statement of a `submitted` intent ended; still `running` where that cannot be told yet.
/// Unless `patient`, it takes one look, and submits nothing.
Result<databricks::Progress> find_outcome(const Connection& connection, const LoadIntent& intent,
                                          bool patient);

}  // namespace weir::destinations
