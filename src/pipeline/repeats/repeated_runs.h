#pragma once

#include <optional>
#include "pipeline/destination.h"

// Tells whether a run would only repeat an earlier one.
namespace weir::pipeline {

/// The earlier run that this one would only repeat: one with the same key, or one that landed the
/// same bytes without being able to say so. Fails where the key was used for other content.
Result<std::optional<Run>> find_repeated(const Context& context, const Run& run,
                                         Destination& destination);

/// Adds a warning to an append whose bytes an earlier run has loaded, for one that skips nothing.
void warn_of_same_bytes(const Context& context, Run& run, Destination& destination);

/// Adds a warning to the run that a load repeats, if its pipeline has gone on to another table.
void warn_of_move(const Context& context, Run& first);

}  // namespace weir::pipeline
