#pragma once

#include <string>

#include "pipeline/context.h"
#include "pipeline/definition.h"
#include "pipeline/load.h"
#include "pipeline/run.h"

// Saves how far a run has come, each step in one transaction under its pipeline's lease.
namespace weir::pipeline {

Status record_run(const Context& context, state::Lease& lease, const Run& run);

/// Records in one transaction that `run` landed, and saves what `learned` adds to the definition.
Status record_landing(const Context& context, state::Lease& lease, Run& run,
                      const Definition& learned);

/// Saves the definition of a pipeline whose table turned out to be there already.
Status record_found_pipeline(const Context& context, state::Lease& lease,
                             const Definition& definition);

/// Records that `run` failed. Its intent stays while `keep_intent`.
Status record_failure(const Context& context, state::Lease& lease, Run& run, const Error& error,
                      bool keep_intent);

}  // namespace weir::pipeline
