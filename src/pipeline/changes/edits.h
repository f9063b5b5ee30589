#pragma once

#include <string>

#include "pipeline/load.h"

// Runs that load nothing: deleting rows, and taking back a run. The count of a dry run is in its
// run's `written.changes`.
namespace weir::pipeline {

struct DeleteRequest {
  std::string pipeline;
  std::string condition;
  bool erases = false;  // The run then does not record its condition.
  bool dry_run = false;
};

Result<LoadReport> delete_rows(const Context& context, const DeleteRequest& request);

/// Takes back a run, with what its source remembers of it, in a new commit.
Result<LoadReport> undo_run(const Context& context, const Run& run, bool dry_run);

}  // namespace weir::pipeline
