#include "pipeline/upkeep.h"

#include <algorithm>

#include "base/age.h"
#include "base/clock.h"
#include "pipeline/lifecycle.h"

namespace weir::pipeline {

std::optional<int64_t> expiry_cutoff(const std::vector<SnapshotInfo>& snapshots,
                                     int64_t keep_since_ms, int64_t most, bool lazy) {
  const int64_t excess = std::ssize(snapshots) - most;
  const int64_t cutoff =
      excess <= 0
          ? keep_since_ms
          : std::max(keep_since_ms, snapshots[static_cast<size_t>(excess - 1)].committed_ms);
  const int64_t old = std::ranges::count_if(snapshots, [&](const SnapshotInfo& one) {
    return !one.is_current && one.committed_ms <= cutoff;
  });
  if (old == 0 || (lazy && old * 10 < std::ssize(snapshots))) return std::nullopt;
  return cutoff;
}

Result<Maintained> follow_policy(const Context& context, const Definition& definition, bool lazy) {
  const Maintenance& policy = definition.maintenance;
  const int64_t keep_since_ms = now_ms() - WEIR_TRY(parse_age(policy.keep_for));
  Maintained done;
  if (policy.compact) {
    done.compacted = WEIR_TRY(maintain_table(context, definition.name, [](Destination& table) {
      return table.compact(Compaction::routine);
    }));
  }
  // Loads that have been waiting get their turn in between.
  done.expired =
      WEIR_TRY(maintain_table(context, definition.name, [&](Destination& table) -> Result<Upkeep> {
        const Snapshots found = WEIR_TRY(table.snapshots());
        const auto cutoff = expiry_cutoff(found.all, keep_since_ms, policy.max_snapshots, lazy);
        return cutoff ? table.expire(*cutoff) : Upkeep{found.table.value_or(TableRef{})};
      }));
  return done;
}

}  // namespace weir::pipeline
