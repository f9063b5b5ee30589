#include "destinations/objectstore/iceberg/expiry.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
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

/// Removes the files in the table's folders that its snapshots no longer need.
Status sweep(TableSite& site, const OpenTable& table, const iceberg::TableMetadata& before,
             const std::vector<iceberg::Snapshot>& expired, int64_t cutoff_ms, Upkeep& upkeep) {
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
  const auto released =
      WEIR_TRY(iceberg::files_of(*table.store, before, expired, iceberg::Purpose::remove));

  const iceberg::PathCatalog path(table.store, site.location);
  const auto oldest_logged = now.metadata_log.empty() || table.entry
                                 ? std::nullopt
                                 : path.version_of(now.metadata_log.front().file);
  const auto could_be_orphan = [&](const std::string& file) {
    if (site.record->registered &&
        file == storage::normalize(site.record->registered->metadata_location))
      return false;
    if (const auto version = path.version_of(file)) return version < oldest_logged;
    return (storage::is_under(file, now.data_folder()) &&
            (file.ends_with(".parquet") || file.ends_with("-deletes.puffin"))) ||
           (parent_folder(file) == storage::normalize(now.metadata_folder()) &&
            file.ends_with(".avro"));
  };
  std::vector<std::string> doomed;
  for (const auto& [file, size, modified_ms, version] : present) {
    if (needed.contains(file)) continue;
    const bool is_orphan = !released.contains(file) && could_be_orphan(file) &&
                           modified_ms < std::min(cutoff_ms, now_ms() - youngest_orphan_ms);
    if (is_orphan || released.contains(file)) doomed.push_back(file);
    upkeep.orphans_removed += is_orphan ? 1 : 0;
  }
  upkeep.files_removed = std::ssize(doomed);
  return iceberg::remove_all(*table.store, doomed);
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

Status expire(TableSite& site, OpenTable& table, int64_t cutoff_ms, Upkeep& upkeep) {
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
    expired = iceberg::expirable(before, cutoff_ms, now_ms());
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
  return sweep(site, table, before, expired, cutoff_ms, upkeep);
}

}  // namespace weir::destinations
