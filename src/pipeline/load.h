#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/file_facts.h"
#include "pipeline/context.h"
#include "pipeline/destination.h"
#include "pipeline/load_options.h"
#include "pipeline/run.h"

namespace weir::pipeline {

struct LoadRequest {
  std::vector<std::string> files;  // Paths, folders or cloud locations; "-" is standard input.
  std::string pipeline;
  LoadOptions options;
  std::optional<std::string> idempotency_key;
  /// The key only makes a retry of this request safe, and does not say that its content is new.
  bool key_is_for_retries = false;
  bool dry_run = false;        // Check everything and say what would be done, changing nothing.
  bool via_warehouse = false;  // Have the destination read the files by itself.
  bool again = false;          // Also load the files that the table holds already.
  /// What to call each file, where its path is only a place that Weir put it.
  std::vector<std::string> names;
  /// For a caller that must know the id before the run starts. No other run may have it.
  std::optional<std::string> run_id;
  std::optional<TapOrigin> tap;
  bool may_create = true;  // The pipeline, where there is none.
  /// Is asked once the load has its pipeline's lease. A failure stops it before any run.
  std::function<Status()> may_start;
};

struct LoadReport {
  Run run;          // Holds the error, if it failed.
  Columns columns;  // As they were written.
  std::vector<formats::FileFacts> files;
  formats::Notation notation;  // As given or guessed.
  bool created_pipeline = false;
  bool repeated = false;           // `run` is an earlier one that did this very load.
  std::vector<std::string> steps;  // Of a dry run.
};

/// Loads the files as one run, creating the pipeline if there is none. An error means that no run
/// was started, as none is in a dry run; a run that fails is a report.
Result<LoadReport> load(const Context& context, const LoadRequest& request);

class Source;

/// The same for the rows of any source, in place of `request.files`.
Result<LoadReport> load(const Context& context, const LoadRequest& request, Source& source);

}  // namespace weir::pipeline
