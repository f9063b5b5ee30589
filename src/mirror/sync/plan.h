#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "databricks/metadata/events.h"
#include "databricks/metadata/information_schema.h"
#include "databricks/metadata/listing.h"
#include "mirror/selection.h"
#include "mirror/store/object_writer.h"

// What a sync does, as pure functions of the settings, the saved state and what was observed.
namespace weir::mirror {

namespace metadata = databricks::metadata;

struct Approach {
  std::string why_full;   // Empty for an incremental sync.
  bool restarts = false;  // A full sync fetches even what an unfinished one has fetched.
  bool reconciles = false;
  int64_t since_ms = 0;  // Of an incremental sync: the watermark less the margin.

  bool is_full() const { return !why_full.empty(); }
};

Approach choose_approach(const MirrorSettings& settings, const CatalogProgress& progress,
                         int64_t server_ms, bool full_asked);

/// What the mirror remembers of a catalog, apart from its objects.
struct KnownCatalog {
  CatalogProgress progress;
  SavedDigests digests;
  std::set<std::string> withholding;  // The schemas in which a removal is still due.
};

/// What a look at one catalog found.
struct Observation {
  std::string name;
  Approach approach;
  /// Unset where the catalog has vanished or is no longer selected.
  std::optional<CatalogObject> catalog;
  std::vector<CatalogObject> schemas;  // The selected ones.
  /// Unset where the catalog is read over REST alone.
  std::optional<metadata::InformationSchema> views;
  metadata::ViewSet missing_views = 0;
  bool has_tags = false;  // Whether tags and grants are wanted, and can be read.
  bool has_grants = false;

  /// `stamps` has every object of these kinds in these schemas. Models are listed in all schemas.
  std::set<ObjectKind> listed_kinds;
  std::set<std::string> listed_schemas;
  metadata::Stamps stamps;
  metadata::Digests digests;                            // Of the listed schemas.
  std::map<metadata::ObjectKey, CatalogObject> models;  // Their listing describes them whole.
};

/// Which of the selected schemas an incremental sync must list, besides those with altered objects.
/// `digests` count only where it reconciles. `drops` is unset where the audit log failed.
std::set<std::string> schemas_to_list(const Observation& observed, const KnownCatalog& known,
                                      const metadata::Digests& digests,
                                      const std::optional<metadata::Drops>& drops);

/// The mirrored schemas that have vanished or are no longer selected.
std::set<std::string> lost_schemas(const Observation& observed, const KnownCatalog& known);

/// An object to fetch.
struct Wanted {
  std::string name;
  int64_t altered_ms = 0;
  std::optional<int64_t> digest;
  std::optional<KnownObject> known;  // What is mirrored under that name.
};

/// The objects of one kind to fetch from one schema.
struct FetchGroup {
  std::string schema;
  ObjectKind kind = ObjectKind::table;
  int64_t size = 0;  // How many the schema has, wanted or not.
  std::vector<Wanted> wanted;

  /// Whether listing them all takes fewer requests than a call for each, by enough to make up for
  /// a listing's pages coming one after the other.
  bool is_bulk() const;
};

struct CatalogPlan {
  std::vector<FetchGroup> fetch;    // None is empty. Ordered by schema.
  std::vector<KnownObject> remove;  // Unless a fetch finds them under another name.
  std::set<std::string> lost_schemas;
  CatalogProgress while_running;
  CatalogProgress when_done;
};

/// `mirrored` must hold the catalog's models, and all objects of its listed and lost schemas.
CatalogPlan plan_catalog(const Selection& selection, const Observation& observed,
                         const KnownCatalog& known, const std::vector<KnownObject>& mirrored,
                         SyncId run);

/// Whether the selected object with this stamp is not mirrored as it stands. One last fetched
/// before the run `refetch_before` never is.
bool needs_fetch(const KnownObject* known, const metadata::Stamp& stamp, int64_t refetch_before);

bool is_mass_removal(const MirrorSettings& settings, int64_t removals, int64_t mirrored);

/// The widest thing that has vanished with an object or a folder, so that a cascade takes one
/// question. Nothing where the settings have let it go.
std::optional<std::pair<ObjectKind, TableName>> vanished_with(const Selection& selection,
                                                              const Observation& observed,
                                                              const CatalogPlan& plan,
                                                              const KnownObject& leaving);

/// Whether a drop of the object, or of a folder above it, is on record since it was last seen.
bool was_dropped(const KnownObject& known, const metadata::Drops& drops);

/// What becomes of an object that a listing lacks; `live` where it is still there after all.
Presence verdict_on(const KnownObject& leaving, metadata::Visibility answer,
                    const metadata::Drops& drops);

}  // namespace weir::mirror
