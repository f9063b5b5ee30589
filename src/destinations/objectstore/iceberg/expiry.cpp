#include "destinations/objectstore/iceberg/expiry.h"

#include <algorithm>

#include <array>
#include <ranges>
#include <set>
#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "destinations/objectstore/iceberg/old_metadata.h"
#include "destinations/objectstore/place.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/history.h"
#include "iceberg/table/table_files.h"
#include "pipeline/run_store.h"
#include "storage/location.h"

namespace weir::destinations {
namespace {

/// Another engine's write may be under way for this long before its commit names its files.
constexpr int64_t youngest_orphan_ms = 86'400'000;

/// The snapshots that the table's latest metadata files have, and that it has lost since.
Result<std::vector<iceberg::Snapshot>> lately_expired(storage::ObjectStore& store,
                                                      const iceberg::TableMetadata& table) {
  std::vector<iceberg::Snapshot> lost;
  for (const auto& entry : table.metadata_log | std::views::reverse | std::views::take(10)) {
    if (WEIR_TRY(store.size_of(entry.file)).value_or(0) == 0) continue;
    for (iceberg::Snapshot& snapshot :
         WEIR_TRY(iceberg::read_table(store, entry.file)).metadata.snapshots) {
      if (table.find_snapshot(snapshot.id) == nullptr &&
          !std::ranges::contains(lost, snapshot.id, &iceberg::Snapshot::id))
        lost.push_back(std::move(snapshot));
    }
  }
  return lost;
}

/// The emptied versions of a path table that no writer can still be about to create. A writer
/// checks that its base is there, so one that follows a whole version has to stay.
std::vector<std::string> spent_versions(const iceberg::PathCatalog& path,
                                        const std::vector<storage::ObjectInfo>& present) {
  std::set<int64_t> whole;
  for (const storage::ObjectInfo& object : present) {
    if (object.size > 0) whole.insert(path.version_of(object.location).value_or(-1));
  }
  std::vector<std::string> spent;
  for (const storage::ObjectInfo& object : present) {
    const auto version = path.version_of(object.location);
    if (version && object.size == 0 && !whole.contains(*version - 1) &&
        object.modified_ms < now_ms() - iceberg::emptied_version_life_ms)
      spent.push_back(object.location);
  }
  return spent;
}

/// Whether a file that no snapshot names is of a kind that a table's writers leave behind.
bool could_be_orphan(const TableSite& site, const OpenTable& table,
                     const iceberg::TableMetadata& now, const std::string& file) {
  const std::optional<CatalogEntry>& registered = site.record->registered;
  if (registered && file == storage::normalize(registered->metadata_location)) return false;
  const iceberg::PathCatalog path(table.store, site.location);
  if (const auto version = path.version_of(file))
    return !table.entry && !now.metadata_log.empty() &&
           version < path.version_of(now.metadata_log.front().file);
  if (file.ends_with(".avro"))
    return parent_folder(file) == storage::normalize(now.metadata_folder());
  return storage::is_under(file, now.data_folder()) &&
         (file.ends_with(".parquet") || file.ends_with("-deletes.puffin"));
}

/// Each goes before the file that names it, so whatever a crash leaves can still be found.
Status remove_in_order(storage::ObjectStore& store, const std::vector<std::string>& files,
                       const iceberg::TableFiles& kinds) {
  std::array<std::vector<std::string>, 3> stages;
  for (const std::string& file : files)
    stages.at(kinds.manifest_lists.contains(file) ? 2 : kinds.manifests.count(file))
        .push_back(file);
  for (const auto& stage : stages) WEIR_TRY(iceberg::remove_all(store, stage));
  return {};
}

/// Removes the files in the table's folders that its snapshots no longer need.
Status sweep(TableSite& site, const OpenTable& table, const iceberg::TableMetadata& before,
             std::vector<iceberg::Snapshot> expired, const Expiry& expiry, Upkeep& upkeep) {
  // Listed first, so that a file which a later commit brings is either unseen or known to be
  // needed.
  const auto present =
      WEIR_TRY(WEIR_TRY(OwnedPrefix::of(site.context, site.definition.name, site.location))
                   .files(*table.store));
  const auto latest = WEIR_TRY(table.catalog->load());
  if (!latest || latest->metadata.uuid != before.uuid)
    return fail(ErrorKind::conflict, "the table was replaced meanwhile");
  const iceberg::TableMetadata& now = latest->metadata;
  const auto needed =
      WEIR_TRY(iceberg::files_of(*table.store, now, now.snapshots, iceberg::Purpose::keep));
  if (expiry.erases) expired.append_range(WEIR_TRY(lately_expired(*table.store, now)));
  const auto released =
      WEIR_TRY(iceberg::files_of(*table.store, before, expired, iceberg::Purpose::remove));

  const iceberg::PathCatalog path(table.store, site.location);
  const std::string own_mark = owner_mark(site.context, site.definition.name);
  std::vector<std::string> doomed;
  std::vector<std::string> young;
  for (const storage::ObjectInfo& object : present) {
    const std::string& file = object.location;
    if (needed.contains(file) ||
        (!released.contains(file) && !could_be_orphan(site, table, now, file)))
      continue;
    const bool is_old =
        object.modified_ms < std::min(expiry.cutoff_ms, now_ms() - youngest_orphan_ms);
    if (path.version_of(file)) {
      if (object.size > 0 && is_old) WEIR_TRY(table.store->put(file, ""));
    } else if (released.contains(file) || is_old ||
               (expiry.erases && file_name(file).contains(own_mark))) {
      doomed.push_back(file);
      upkeep.orphans_removed += released.contains(file) ? 0 : 1;
    } else {
      young.push_back(file);
    }
  }
  if (expiry.erases && !young.empty()) {
    upkeep.warnings.push_back(
        fmt("left {} that no snapshot names, such as {}, since another engine may be about to "
            "commit what is less than a day old",
            count_of(std::ssize(young), "file"), young.front()));
  }
  upkeep.files_removed = std::ssize(doomed);
  WEIR_TRY(remove_in_order(*table.store, doomed, released));
  WEIR_TRY(iceberg::remove_all(*table.store, spent_versions(path, present)));
  // A partition's folder is named by its value.
  if (expiry.erases) WEIR_TRY(table.store->tidy(now.data_folder(), own_mark));
  return trim_metadata(site, table, 2, /*thorough=*/true);
}

/// The snapshot that the catalog's readers see of a table that was only registered.
Result<std::optional<iceberg::SnapshotId>> registered_snapshot(const TableSite& site,
                                                               const OpenTable& table) {
  const std::optional<CatalogEntry>& entry = site.record->registered;
  if (!entry || entry->location != site.location) return std::nullopt;
  const auto registered = iceberg::read_table(*table.store, entry->metadata_location);
  if (registered) return registered->metadata.head();
  if (registered.error().kind == ErrorKind::not_found) return std::nullopt;
  return fail(registered.error());
}

}  // namespace

Status expire(TableSite& site, OpenTable& table, const Expiry& expiry, Upkeep& upkeep) {
  if (table.is_managed() && site.is_databricks(table.entry->secret)) {
    upkeep.warnings.emplace_back(
        "Unity Catalog expires a managed table's snapshots and removes its files itself, so "
        "nothing was done");
    return {};
  }
  const std::string uuid = table.table.metadata.uuid;
  const auto registered = WEIR_TRY(registered_snapshot(site, table));
  bool spared_registered = false;
  iceberg::TableMetadata before;
  std::vector<iceberg::Snapshot> expired;
  const auto prepare = [&](const iceberg::Table& current) -> Result<iceberg::TableChange> {
    before = current.metadata;
    expired = iceberg::expirable(before, expiry.cutoff_ms, now_ms());
    spared_registered =
        std::erase_if(expired, [&](const auto& old) { return old.id == registered; }) > 0;
    if (expired.empty()) return iceberg::TableChange{};
    iceberg::RemoveSnapshots removal;
    for (const iceberg::Snapshot& snapshot : expired) {
      removal.snapshots.push_back(snapshot.id);
      // Once it is gone, the table can no longer show that this run's rows were taken out.
      if (!iceberg::was_rolled_back(before, *before.find_snapshot(snapshot.id))) continue;
      WEIR_TRY(pipeline::RunStore(site.context.database)
                   .release(site.definition.name, std::to_string(snapshot.id.value)));
    }
    return iceberg::TableChange{
        {iceberg::AssertTableUuid{uuid}, iceberg::AssertHead{before.head()}}, {removal}};
  };
  const auto has_landed = [&](const iceberg::TableMetadata& now) {
    return std::ranges::none_of(expired, [&](const iceberg::Snapshot& snapshot) {
      return now.find_snapshot(snapshot.id) != nullptr;
    });
  };
  table.table = WEIR_TRY(iceberg::commit_with_retries(
      *table.catalog, table.table, {prepare, has_landed}, site.context.cancellation));
  WEIR_TRY(remember_commit(
      site, table));  // A query must not fall back to a file whose snapshots are gone.
  upkeep.snapshots_removed = std::ssize(expired);
  if (spared_registered) {
    upkeep.warnings.push_back(
        fmt("snapshot {} was kept, because the catalog's {} still points at it. To free it, have "
            "an admin drop that entry; the next run registers the table again.",
            registered->value, site.record->registered->name.qualified()));
  }
  if (table.is_managed() || !before.flag_property("gc.enabled", true)) {
    upkeep.warnings.emplace_back(
        table.is_managed() ? "the table's files belong to its catalog, so none was removed"
                           : "the table has gc.enabled=false, so no file was removed");
    return {};
  }
  return sweep(site, table, before, expired, expiry, upkeep);
}

}  // namespace weir::destinations
