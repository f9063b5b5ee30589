#pragma once

#include <vector>

#include "api/features.h"
#include "api/loading/run_replies.h"

// The parts of this feature, one for each source file.
namespace weir::api {

std::vector<Operation> query_operations();
std::vector<Operation> pipeline_operations();
std::vector<Operation> version_operations();
std::vector<Operation> lifecycle_operations();
std::vector<Operation> agent_operations();
std::vector<Operation> table_operations();
std::vector<Operation> edit_operations();
std::vector<Operation> trash_operations();
std::vector<Operation> column_operations();
std::vector<Operation> doctor_operations();
std::vector<Operation> overview_operations();

/// What every operation that changes a table answers.
struct ChangedTable {
  std::string pipeline;
  RunTable table;
  std::vector<std::string> warnings;
  WEIR_RECORD("", pipeline, table, warnings);
};

/// The parameter `snapshot`, which is text because JSON's numbers lose the last digits of an id.
Result<std::optional<int64_t>> snapshot_id(const JsonReader& input);

/// Records that a definition of this name failed to apply, so that no load creates the pipeline
/// with defaults instead. Does nothing unless the caller may create it.
Status record_failed_apply(const Call& call, const JsonReader& name, const JsonReader& catalog);

}  // namespace weir::api
