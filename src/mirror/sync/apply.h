#pragma once

#include <vector>

#include "mirror/sync/plan.h"
#include "mirror/sync/sync_writer.h"
#include "mirror/sync/upstream.h"

// The last step of a sync, which carries out the plans: first every catalog's fetches, since an
// object may have moved to another, then every catalog's removals, then foreign keys.
namespace weir::mirror {

/// What is left of a plan once its fetches are committed.
struct Remainder {
  std::vector<KnownObject> remove;
  metadata::Digests digests;  // Of the schemas that are mirrored as observed, but for those.
};

/// Saves the catalog and its schemas, and then fetches and commits its objects.
Result<Remainder> apply_fetches(const Upstream& upstream, SyncWriter& writer,
                                const Observation& observed, const CatalogPlan& plan);

/// Of `candidates`, those that no fetch of this run has found under another name.
Result<std::vector<KnownObject>> still_leaving(const SyncWriter& writer,
                                               const std::vector<KnownObject>& candidates);

/// Finds out why each object has left, or else `withholds` them all. Commits that together with the
/// catalog's digests and watermark.
Status apply_removals(const Upstream& upstream, SyncWriter& writer, const Observation& observed,
                      const CatalogPlan& plan, Remainder remainder, const metadata::Drops& drops,
                      bool withholds);

/// Asks again for the foreign keys whose parents were renamed, changed or removed.
Status refresh_foreign_keys(const Upstream& upstream, SyncWriter& writer);

}  // namespace weir::mirror
