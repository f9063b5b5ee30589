#include "destinations/objectstore/iceberg/maintenance.h"

#include "base/text.h"
#include "destinations/objectstore/iceberg/expiry.h"
#include "destinations/objectstore/iceberg/iceberg_columns.h"
#include "destinations/objectstore/iceberg/iceberg_write.h"
#include "destinations/objectstore/iceberg/own_table.h"
#include "destinations/objectstore/iceberg/table_rewrite.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/evolution.h"
#include "iceberg/table/history.h"
#include "pipeline/column_change_log.h"
#include "pipeline/destination.h"

namespace weir::destinations {
namespace {

using iceberg::TableChange;
using iceberg::TableMetadata;

Result<Upkeep> maintain(TableSite& site, const std::function<Status(OpenTable&, Upkeep&)>& work) {
  Upkeep upkeep;
  upkeep.table =
      WEIR_TRY(change_own_table(site, [&](OpenTable& table) { return work(table, upkeep); }));
  return upkeep;
}

Status compact(TableSite& site, pipeline::Compaction effort, OpenTable& table, Upkeep& upkeep) {
  const bool is_routine = effort == pipeline::Compaction::routine;
  // Unity Catalog looks after these itself.
  if (is_routine && table.is_managed() && site.is_databricks(table.entry->secret)) return {};
  const TableMetadata base = table.table.metadata;
  const iceberg::Snapshot* snapshot = WEIR_TRY(commit_rewrite(
      site, table, WEIR_TRY(check_writable(site, base, {})), [&](iceberg::WriteTarget& target) {
        return iceberg::compact_files(
            target, base,
            is_routine ? iceberg::Compaction::routine : iceberg::Compaction::thorough);
      }));
  if (snapshot == nullptr) return {};
  upkeep.files_added = snapshot->figure("added-data-files").value_or(0);
  upkeep.files_removed = snapshot->figure("deleted-data-files").value_or(0);
  return {};
}

/// `schema` is the one that the snapshot's files are read with.
Status make_current(TableSite& site, OpenTable& table, iceberg::SnapshotId snapshot,
                    const iceberg::Schema& schema) {
  const TableMetadata base = table.table.metadata;
  const auto prepare = [&](const iceberg::Table& current) -> Result<TableChange> {
    const TableMetadata& now = current.metadata;
    WEIR_TRY(iceberg::snapshot_by_id(now, snapshot));
    if (now.head() != base.head() || now.current_schema_id != base.current_schema_id ||
        now.schemas.size() != base.schemas.size()) {
      return fail(ErrorKind::conflict,
                  "another writer committed meanwhile, and the rollback would undo that too",
                  "Look at the snapshots again.");
    }
    TableChange change{{iceberg::AssertTableUuid{base.uuid}, iceberg::AssertHead{base.head()}}};
    change.append(iceberg::change_schema(base, schema));
    if (base.head() != snapshot) change.updates.emplace_back(iceberg::move_head(base, snapshot));
    return change;
  };
  const auto has_landed = [&](const TableMetadata& now) {
    return now.head() == snapshot && iceberg::replaced_columns(now.schema(), schema).empty();
  };
  table.table = WEIR_TRY(iceberg::commit_with_retries(
      *table.catalog, table.table, {prepare, has_landed}, site.context.cancellation));
  return {};
}

}  // namespace

Result<Upkeep> compact_table(TableSite& site, pipeline::Compaction effort) {
  return maintain(site, std::bind_front(compact, std::ref(site), effort));
}

Result<Upkeep> expire_snapshots(TableSite& site, int64_t cutoff_ms) {
  return maintain(site, [&](OpenTable& table, Upkeep& upkeep) {
    return expire(site, table, {cutoff_ms}, upkeep);
  });
}

Result<Upkeep> roll_table_back(TableSite& site, iceberg::SnapshotId snapshot) {
  const pipeline::Context& context = site.context;
  const std::string& pipeline = site.definition.name;
  return maintain(site, [&](OpenTable& table, Upkeep& upkeep) -> Status {
    const TableMetadata base = table.table.metadata;
    if (!WEIR_TRY(pipeline::RunStore(context.database).intents(pipeline)).empty()) {
      return fail(
          ErrorKind::conflict,
          "an earlier run's commit could still land, and a rollback would hide whether it did",
          "See `weir runs`, and resolve that run first.");
    }
    const iceberg::Schema schema =
        iceberg::schema_at(base, *WEIR_TRY(iceberg::snapshot_by_id(base, snapshot)));
    iceberg::Schema restored;
    for (const size_t i : iceberg::replaced_columns(base.schema(), schema))
      restored.fields.push_back(schema.fields[i]);
    const auto commit = [&] { return make_current(site, table, snapshot, schema); };
    if (restored.fields.empty()) return commit();
    upkeep.type_changes = type_changes(base.schema(), schema);
    return pipeline::change_columns(context, pipeline, columns_of(base.schema()),
                                    {.types = columns_of(restored)}, commit);
  });
}

}  // namespace weir::destinations
