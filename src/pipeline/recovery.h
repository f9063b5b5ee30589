#pragma once

#include <string>
#include <vector>

#include "pipeline/context.h"
#include "pipeline/destination.h"
#include "pipeline/run_store.h"

// Ends the runs that did not end themselves, from what their destination shows.
namespace weir::pipeline {

/// Settles the pipeline's earlier runs, but for `own_run`. Fails where one cannot be settled, or
/// is open in a way that a new run must not follow. Touches nothing once `lease` has been lost.
Status settle_runs(const Context& context, state::Lease& lease, const std::string& pipeline,
                   const std::string& own_run = {});

/// Like `settle_runs` for every pipeline whose lease is free. What cannot be settled now waits.
void settle_abandoned_runs(const Context& context);

/// Records the destination's `missed_runs`, so that their idempotency keys hold again. Returns a
/// warning for the next run if there were any.
Result<std::optional<std::string>> record_missed_runs(const Context& context, state::Lease& lease,
                                                      Destination& destination);

/// Settles what can be, and gives up the rest, ahead of removing the pipeline's data.
Status give_up_runs(const Context& context, state::Lease& lease, const std::string& pipeline);

/// Ends an open run on a person's word, unless the destination can tell by now.
Result<Run> resolve_run(const Context& context, const std::string& run_id, bool landed);

}  // namespace weir::pipeline
