#include "destinations/objectstore/maintenance.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "destinations/objectstore/iceberg_write.h"
#include "destinations/objectstore/own_table.h"
#include "destinations/objectstore/place.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/history.h"
#include "iceberg/table/rewrite.h"
#include "iceberg/table/snapshot_builder.h"
#include "iceberg/table/table_files.h"
#include "pipeline/definition_store.h"
#include "pipeline/recovery.h"
#include "storage/location.h"

namespace weir::destinations {
namespace {

using iceberg::TableChange;
using iceberg::TableMetadata;

/// Another engine's write may be under way for this long before its commit names its files.
constexpr int64_t youngest_orphan_ms = 86'400'000;

Result<Upkeep> maintain(const pipeline::Context& context, const std::string& pipeline,
                        const std::function<Status(TableSite&, OpenTable&, Upkeep&)>& work) {
  const auto lease = WEIR_TRY(context.lease(pipeline));
  WEIR_TRY(pipeline::settle_runs(context, *lease, pipeline));
  const pipeline::Definition definition =
      WEIR_TRY(pipeline::DefinitionStore(context.database).get(pipeline));
  WEIR_TRY(require_iceberg(definition));
  TableSite site = WEIR_TRY(TableSite::open(context, definition));
  OpenTable table = WEIR_TRY(open_for_maintenance(site));
  Upkeep upkeep;
  WEIR_TRY(work(site, table, upkeep));
  WEIR_TRY(remember_commit(site, table));
  upkeep.table = table.reference(table.table.metadata.head());
  return upkeep;
}

Status compact(TableSite& site, OpenTable& table, Upkeep& upkeep) {
  const TableMetadata base = table.table.metadata;
  const auto scratch = WEIR_TRY(Scratch::create(site.context.settings.temporary_folder));
  iceberg::WriteTarget target{*table.store,
                              *scratch,
                              site.context.cancellation,
                              WEIR_TRY(check_writable(site, base, {})),
                              WEIR_TRY(base.bound_spec(base.default_spec_id)),
                              base.data_folder(),
                              random_uuid()};
  target.file_size = base.number_property("write.target-file-size-bytes", target.file_size);
  const auto rewrite_and_commit = [&]() -> Status {
    const iceberg::Rewrite rewrite = WEIR_TRY(iceberg::compact_files(target, base));
    if (!rewrite.removes) return {};
    const iceberg::SnapshotId id{random_positive()};
    iceberg::SnapshotBuilder builder(
        *table.store, base,
        {id, target.write_id, "replace", target.schema, rewrite.added, rewrite.removes});
    const auto prepare = [&](const iceberg::Table& current) -> Result<TableChange> {
      WEIR_TRY(rewrite.check(current.metadata));
      return builder.build(current.metadata);
    };
    const auto has_landed = [&](const TableMetadata& now) {
      return now.find_snapshot(id) != nullptr;
    };
    table.table = WEIR_TRY(iceberg::commit_with_retries(
        *table.catalog, table.table, {prepare, has_landed}, site.context.cancellation));
    std::ignore = iceberg::remove_all(*table.store, builder.superseded());
    upkeep.files_added = std::ssize(rewrite.added);
    if (const auto* snapshot = table.table.metadata.find_snapshot(id))
      upkeep.files_removed = snapshot->figure("deleted-data-files").value_or(0);
    return {};
  };
  const Status done = rewrite_and_commit();
  if (!done && done.error().kind != ErrorKind::outcome_unknown) {
    for (const std::string& folder : {base.data_folder(), base.metadata_folder()})
      std::ignore = remove_written_files(*table.store, folder, target.write_id);
  }
  return done;
}

/// Removes the files in the table's folders that its snapshots no longer need.
Status sweep(TableSite& site, const OpenTable& table, const TableMetadata& before,
             const std::vector<iceberg::Snapshot>& expired, int64_t cutoff_ms, Upkeep& upkeep) {
  // Listed first, so that a file which a later commit brings is either unseen or known to be
  // needed.
  const auto present =
      WEIR_TRY(WEIR_TRY(Territory::of(site.context, site.definition.name, site.location))
                   .files(*table.store));
  const auto latest = WEIR_TRY(table.catalog->load());
  if (!latest || latest->metadata.uuid != before.uuid)
    return fail(ErrorKind::conflict, "the table was replaced meanwhile");
  const TableMetadata& now = latest->metadata;
  const auto needed =
      WEIR_TRY(iceberg::files_of(*table.store, now, now.snapshots, iceberg::Purpose::keep));
  const auto released =
      WEIR_TRY(iceberg::files_of(*table.store, before, expired, iceberg::Purpose::remove));

  const iceberg::PathCatalog path(table.store, site.location);
  const auto oldest_logged = now.metadata_log.empty() || table.entry
                                 ? std::nullopt
                                 : path.version_of(now.metadata_log.front().file);
  const auto could_be_orphan = [&](const std::string& file) {
    if (const auto version = path.version_of(file)) return version < oldest_logged;
    return (storage::is_under(file, now.data_folder()) && file.ends_with(".parquet")) ||
           (parent_folder(file) == storage::normalize(now.metadata_folder()) &&
            file.ends_with(".avro"));
  };
  std::vector<std::string> doomed;
  for (const auto& [file, size, modified_ms] : present) {
    if (needed.contains(file)) continue;
    const bool is_orphan = !released.contains(file) && could_be_orphan(file) &&
                           modified_ms < std::min(cutoff_ms, now_ms() - youngest_orphan_ms);
    if (is_orphan || released.contains(file)) doomed.push_back(file);
    upkeep.orphans_removed += is_orphan ? 1 : 0;
  }
  upkeep.files_removed = std::ssize(doomed);
  return iceberg::remove_all(*table.store, doomed);
}

Status expire(TableSite& site, OpenTable& table, int64_t cutoff_ms, Upkeep& upkeep) {
  if (table.is_managed() && site.is_databricks(table.entry->secret)) {
    upkeep.warnings.emplace_back(
        "Unity Catalog expires a managed table's snapshots and removes its files itself, so "
        "nothing was done");
    return {};
  }
  const std::string uuid = table.table.metadata.uuid;
  TableMetadata before;
  std::vector<iceberg::Snapshot> expired;
  const auto prepare = [&](const iceberg::Table& current) -> Result<TableChange> {
    before = current.metadata;
    expired = iceberg::expirable(before, cutoff_ms);
    if (expired.empty()) return TableChange{};
    iceberg::RemoveSnapshots removal;
    for (const iceberg::Snapshot& snapshot : expired) {
      removal.snapshots.push_back(snapshot.id);
      // Once it is gone, the table can no longer show that this run's rows were taken out.
      if (!iceberg::was_rolled_back(before, *before.find_snapshot(snapshot.id))) continue;
      WEIR_TRY(pipeline::RunStore(site.context.database)
                   .release(site.definition.name, std::to_string(snapshot.id.value)));
    }
    return TableChange{{iceberg::AssertTableUuid{uuid}, iceberg::AssertHead{before.head()}},
                       {removal}};
  };
  const auto has_landed = [&](const TableMetadata& now) {
    return std::ranges::none_of(expired, [&](const iceberg::Snapshot& snapshot) {
      return now.find_snapshot(snapshot.id) != nullptr;
    });
  };
  table.table = WEIR_TRY(iceberg::commit_with_retries(
      *table.catalog, table.table, {prepare, has_landed}, site.context.cancellation));
  WEIR_TRY(remember_commit(
      site, table));  // A query must not fall back to a file whose snapshots are gone.
  upkeep.snapshots_removed = std::ssize(expired);
  if (table.is_managed() || before.property("gc.enabled") == "false") {
    upkeep.warnings.emplace_back(
        table.is_managed() ? "the table's files belong to its catalog, so none was removed"
                           : "the table has gc.enabled=false, so no file was removed");
    return {};
  }
  return sweep(site, table, before, expired, cutoff_ms, upkeep);
}

}  // namespace

Status require_iceberg(const pipeline::Definition& definition) {
  if (definition.object_store() != nullptr &&
      definition.object_store()->format == pipeline::FileFormat::iceberg)
    return {};
  return fail(
      ErrorKind::invalid,
      fmt("pipeline {} does not write an Iceberg table, so it has no snapshots", definition.name));
}

Result<Upkeep> compact_table(const pipeline::Context& context, const std::string& pipeline) {
  return maintain(context, pipeline, compact);
}

Result<Upkeep> expire_snapshots(const pipeline::Context& context, const std::string& pipeline,
                                int64_t age_ms) {
  return maintain(context, pipeline, [&](TableSite& site, OpenTable& table, Upkeep& upkeep) {
    return expire(site, table, now_ms() - age_ms, upkeep);
  });
}

Result<Upkeep> roll_back(const pipeline::Context& context, const std::string& pipeline,
                         iceberg::SnapshotId snapshot) {
  return maintain(context, pipeline, [&](TableSite&, OpenTable& table, Upkeep&) -> Status {
    const TableMetadata base = table.table.metadata;
    if (!WEIR_TRY(pipeline::RunStore(context.database).intents(pipeline)).empty()) {
      return fail(
          ErrorKind::conflict,
          "an earlier run's commit could still land, and a rollback would hide whether it did",
          "See `weir runs`, and resolve that run first.");
    }
    const auto prepare = [&](const iceberg::Table& current) -> Result<TableChange> {
      WEIR_TRY(iceberg::snapshot_by_id(current.metadata, snapshot));
      if (current.metadata.head() != base.head()) {
        return fail(ErrorKind::conflict,
                    "another writer committed meanwhile, and the rollback would undo that too",
                    "Look at the snapshots again.");
      }
      if (base.head() == snapshot) return TableChange{};
      return TableChange{{iceberg::AssertTableUuid{base.uuid}, iceberg::AssertHead{base.head()}},
                         {iceberg::move_head(base, snapshot)}};
    };
    const auto has_landed = [&](const TableMetadata& now) { return now.head() == snapshot; };
    table.table = WEIR_TRY(iceberg::commit_with_retries(
        *table.catalog, table.table, {prepare, has_landed}, context.cancellation));
    return {};
  });
}

}  // namespace weir::destinations
