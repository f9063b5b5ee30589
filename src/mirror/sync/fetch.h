#pragma once

#include <vector>

#include "mirror/sync/committer.h"

namespace weir::mirror {

/// An object that was listed, and that Databricks would not describe when its turn came.
struct Undescribed {
  metadata::ObjectKey key;
  std::optional<KnownObject> known;
};

/// Fetches the objects that a plan wants, and hands them to `committer`. It carries on past an
/// object or a schema that fails, and then fails itself.
Result<std::vector<Undescribed>> fetch_objects(const Upstream& upstream,
                                               const Observation& observed, const CatalogPlan& plan,
                                               Committer& committer);

}  // namespace weir::mirror
