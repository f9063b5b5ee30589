#pragma once

#include <string>

#include "pipeline/context.h"
#include "pipeline/load.h"

// Saves how far a run has come, each step in one transaction under its pipeline's lease.
namespace weir::pipeline {

Status record_run(const Context& context, state::Lease& lease, const Run& run);

/// Saves `run` with what it is about to do, and with the definition to settle that by.
Status record_intent(const Context& context, state::Lease& lease, const Run& run,
                     const Definition& learned, const std::string& detail);

/// Records in one transaction that `run` landed, and saves what `learned` adds to the definition.
Status record_landing(const Context& context, state::Lease& lease, Run& run,
                      const Definition& learned);

/// Saves the definition of a pipeline whose table turned out to be there already.
Status record_found_pipeline(const Context& context, state::Lease& lease,
                             const Definition& definition);

/// Records that `run` failed. Its intent stays while `keep_intent`.
Status record_failure(const Context& context, state::Lease& lease, Run& run, const Error& error,
                      bool keep_intent);

/// `record_landing` for a run that is still going. Where that fails, `run` gets a warning, and the
/// next command records it.
bool try_record_landing(const Context& context, state::Lease& lease, Run& run,
                        const Definition& learned);

/// The answer to a load that would only repeat `first`, which counts as reported from then on.
Result<LoadReport> record_repeat(const Context& context, state::Lease& lease, Run first);

}  // namespace weir::pipeline
