#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pipeline/destination.h"

// Follows a definition's `maintenance` policy.
namespace weir::pipeline {

/// The time up to which the policy lets snapshots go; nothing where it lets none go. An expiry
/// reads every manifest, so a `lazy` one waits until it would take a tenth of the snapshots. Pure.
std::optional<int64_t> expiry_cutoff(const std::vector<SnapshotInfo>& snapshots,
                                     int64_t keep_since_ms, int64_t most, bool lazy);

struct Maintained {
  Upkeep compacted;
  Upkeep expired;
};

/// Takes the pipeline's lease.
Result<Maintained> follow_policy(const Context& context, const Definition& definition, bool lazy);

}  // namespace weir::pipeline
