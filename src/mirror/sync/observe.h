#pragma once

#include <optional>
#include <vector>

#include "mirror/sync/plan.h"
#include "mirror/sync/upstream.h"

// The first step of a sync. It reads the workspace and the mirror, and changes neither.
namespace weir::mirror {

/// What is observed once for all catalogs.
struct MetastoreObservation {
  metadata::CatalogList catalogs;
  std::optional<metadata::Drops> drops;  // Unset where the audit log should have answered.
  std::optional<std::vector<CatalogObject>> models;  // Unset where they could not be listed.
};

/// Of the whole metastore. Nothing, with a note or a warning, where they cannot be listed.
std::optional<std::vector<CatalogObject>> observe_models(const Upstream& upstream);

/// Lists the schemas of a catalog, and the objects of those in which something may have changed.
Result<Observation> observe_catalog(const Upstream& upstream, const MetastoreObservation& metastore,
                                    const Mirror& mirror, const CatalogObject& catalog,
                                    const KnownCatalog& known, const Approach& approach);

/// The tags of an object or a column, over REST. Nothing where they are gone or refused, and then
/// those in the mirror stay. A refusal warns.
Result<std::optional<TextMap>> read_rest_tags(const Upstream& upstream, const CatalogObject& object,
                                              const std::string& column = {});

}  // namespace weir::mirror
