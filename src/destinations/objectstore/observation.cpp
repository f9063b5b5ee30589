#include "destinations/objectstore/observation.h"

#include <algorithm>

#include "destinations/objectstore/ownership.h"
#include "destinations/objectstore/place.h"
#include "storage/location.h"
#include "storage/stores.h"

namespace weir::destinations {
namespace {

using pipeline::CatalogMode;
using storage::normalize;

/// By its UUID, or by the token that it was created with.
bool was_made_here(const TableSite& site, const iceberg::TableMetadata& table) {
  const std::string token = marker_property(table, site.context.settings.marker, "creationToken");
  const auto is_it = [&](const std::optional<CatalogEntry>& known) {
    return known && known->name == site.wanted_table().name &&
           (known->uuid.empty() ? !token.empty() && known->token == token
                                : known->uuid == table.uuid);
  };
  return is_it(site.record->committed) || is_it(site.record->created);
}

bool descends_from(const TableSite& site, const iceberg::TableMetadata& table,
                   const std::string& file) {
  const auto is_it = [&](const std::string& other) { return normalize(other) == normalize(file); };
  return is_it(marker_property(table, site.context.settings.marker, "adopted-from")) ||
         std::ranges::any_of(table.metadata_log, is_it, &iceberg::MetadataLogEntry::file);
}

bool is_in_own_bucket(const TableSite& site, const std::string& location) {
  if (storage::bucket_and_key(site.location)) return storage::is_in_reach(location, site.location);
  return storage::is_under(location, site.context.settings.store);
}

Status look_at_prefix(TableSite& site, Observation& seen) {
  if (site.record->erasing == site.location)
    return {};  // As good as empty: the run removes the rest first.
  const auto store = WEIR_TRY(site.store());
  if (site.target().traits().has_schema || site.is_guarded())
    seen.by_path = WEIR_TRY(WEIR_TRY(site.path_catalog())->load());
  if (!seen.by_path) {
    seen.other_files = WEIR_TRY(
        WEIR_TRY(OwnedPrefix::of(site.context, site.definition.name, site.location)).files(*store));
  }
  if (seen.by_path) seen.situation.at_prefix = AtPrefix::path_table;
  if (!seen.other_files.empty()) seen.situation.at_prefix = AtPrefix::other_files;
  return {};
}

Result<std::optional<iceberg::Table>> ask_catalog(TableSite& site, const CatalogEntry& table) {
  return WEIR_TRY(site.catalog_of(table))->load();
}

/// A catalog may go on serving a table from its own memory after a reset has removed the files.
Result<InCatalog> examine(TableSite& site, const Observation& seen) {
  if (!seen.in_catalog) return InCatalog::absent;
  const InCatalog standing = classify(site, *seen.in_catalog, seen.by_path);
  if (standing != InCatalog::current) return standing;
  const std::string& file = seen.in_catalog->metadata_location;
  const bool is_gone =
      site.record->erasing == site.location ||
      (storage::is_under(file, site.location) && !WEIR_TRY(WEIR_TRY(site.store())->size_of(file)));
  return is_gone ? InCatalog::emptied : standing;
}

/// A table that was registered at this prefix counts as there until the catalog says otherwise.
bool may_be_registered(TableSite& site, const Situation& now) {
  const std::optional<CatalogEntry>& entry = site.record->registered;
  if (!entry || entry->location != site.location) return false;
  if (!now.sync_on || now.in_catalog == InCatalog::unreachable) return true;
  const auto table = ask_catalog(site, *entry);
  return !table || (*table && storage::is_under((*table)->metadata_location, site.location));
}

Committed look_for_committed(TableSite& site, const Observation& seen) {
  if (!site.record->committed) return Committed::none;
  const CatalogEntry& entry = *site.record->committed;
  const Situation& now = seen.situation;
  const bool same_place =
      entry.mode == CatalogMode::managed || normalize(entry.location) == site.location;
  // What became of the table at another prefix says nothing about the files that are guarded here.
  if (!same_place && now.prefix_guarded && now.wanted != CatalogMode::managed)
    return Committed::elsewhere;
  const bool same_name = now.wanted && site.wanted_table().name == entry.name;
  const bool was_asked = same_name && now.in_catalog != InCatalog::not_asked;
  // Elsewhere it matters only while it stands in the run's way.
  const bool matters = entry.mode == CatalogMode::managed
                           ? now.has_block && now.wanted != CatalogMode::managed
                           : now.prefix_guarded || now.wanted == CatalogMode::managed;
  Result<std::optional<iceberg::Table>> table = fail(seen.catalog_error);
  if (was_asked && now.in_catalog != InCatalog::unreachable) table = seen.in_catalog;
  if (!was_asked && matters && now.sync_on) table = ask_catalog(site, entry);
  if (table && (!*table || (*table)->metadata.uuid != entry.uuid)) return Committed::dropped;
  return same_name && same_place ? Committed::here : Committed::elsewhere;
}

}  // namespace

InCatalog classify(const TableSite& site, const iceberg::Table& table,
                   const std::optional<iceberg::Table>& by_path) {
  const bool made_here = was_made_here(site, table.metadata);
  if (catalog_mode(site.definition) == CatalogMode::managed ||
      normalize(table.metadata.location) != site.location) {
    // An entry that was committed in rest mode and points at an earlier prefix is in the way, not
    // ours to use.
    const bool is_old_prefix = site.record->committed &&
                               site.record->committed->mode == CatalogMode::rest &&
                               site.record->committed->uuid == table.metadata.uuid;
    if (!made_here || is_old_prefix) return InCatalog::foreign;
    return is_in_own_bucket(site, table.metadata.location) ? InCatalog::own_managed
                                                           : InCatalog::own_far_away;
  }
  const bool is_path_file =
      iceberg::PathCatalog(nullptr, site.location).version_of(table.metadata_location).has_value();
  if (by_path && by_path->metadata.uuid != table.metadata.uuid) return InCatalog::behind;
  if (!made_here && !check_owner(site.context, site.definition.name, table.metadata))
    return InCatalog::foreign;
  if (!by_path) return is_path_file ? InCatalog::behind : InCatalog::current;
  if (normalize(table.metadata_location) == normalize(by_path->metadata_location) ||
      descends_from(site, table.metadata, by_path->metadata_location)) {
    return InCatalog::current;
  }
  return is_path_file ? InCatalog::behind : InCatalog::diverged;
}

const iceberg::Table* Observation::planned_table() const {
  if (situation.delete_before_write || plan.action == Action::create || plan.action == Action::fail)
    return nullptr;
  const std::optional<iceberg::Table>& table = plan.action == Action::commit ? in_catalog : by_path;
  return table ? &*table : nullptr;
}

bool Observation::has_moved_table() const {
  return by_path && !by_path->metadata.moved_from.empty() && !situation.delete_before_write &&
         plan.action != Action::fail;
}

Result<Observation> observe(TableSite& site) {
  Observation seen;
  Situation& now = seen.situation;
  now.wanted = catalog_mode(site.definition);
  now.has_block = site.definition.unity_catalog.has_value();
  now.sync_on = site.context.settings.unity_catalog_sync;
  now.delete_before_write = site.definition.writing.delete_before_write;
  now.committed_as_managed =
      site.record->committed && site.record->committed->mode == CatalogMode::managed;
  now.prefix_guarded = site.is_guarded();
  const bool managed = now.wanted == CatalogMode::managed;
  now.catalog_can_use_store =
      !managed || !site.target().is_built_in() || !site.is_databricks(site.wanted_table().secret);
  if (!managed) WEIR_TRY(look_at_prefix(site, seen));
  if (!managed && now.at_prefix == AtPrefix::nothing)
    WEIR_TRY(check_same_store(site.context, site.definition));

  if ((managed || now.wanted == CatalogMode::rest) && now.sync_on && now.catalog_can_use_store) {
    auto table = ask_catalog(site, site.wanted_table());
    WEIR_TRY(site.context.cancellation.check());
    if (table) {
      seen.in_catalog = *std::move(table);
      now.in_catalog = WEIR_TRY(examine(site, seen));
    } else {
      seen.catalog_error = table.error();
      now.in_catalog = InCatalog::unreachable;
    }
  }
  // With the record lost, and the catalog silent or not asked, the prefix alone shows that a path
  // write would fork.
  const bool is_blind =
      now.in_catalog == InCatalog::unreachable || now.in_catalog == InCatalog::not_asked;
  if (is_blind && seen.by_path && !now.prefix_guarded)
    now.prefix_guarded = WEIR_TRY(has_catalog_commits(*WEIR_TRY(site.store()), site.location));
  if (now.wanted == CatalogMode::rest && now.delete_before_write)
    now.may_be_registered = may_be_registered(site, now);
  now.committed = look_for_committed(site, seen);
  seen.plan = plan_catalog(now);
  return seen;
}

}  // namespace weir::destinations
