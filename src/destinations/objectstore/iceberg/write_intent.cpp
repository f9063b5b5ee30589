#include "destinations/objectstore/iceberg/write_intent.h"

#include <algorithm>

#include "base/best_effort.h"
#include "base/json.h"
#include "destinations/objectstore/iceberg/own_table.h"
#include "destinations/objectstore/iceberg/run_stamp.h"
#include "destinations/objectstore/place.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/scan.h"
#include "storage/location.h"

namespace weir::destinations {
namespace {

using iceberg::Fate;
using Verdict = pipeline::Settlement::Verdict;

Result<std::shared_ptr<storage::ObjectStore>> store_of(TableSite& site, const WriteIntent& intent) {
  return intent.through_catalog && site.record->committed ? site.store_for(*site.record->committed)
                                                          : site.store();
}

Result<std::optional<OpenTable>> current_table(TableSite& site, const WriteIntent& intent) {
  OpenTable open;
  if (intent.through_catalog) {
    open.entry = site.wanted_table();
    open.catalog = WEIR_TRY(site.catalog_of(*open.entry));
  } else {
    open.catalog = WEIR_TRY(site.path_catalog());
  }
  auto table = WEIR_TRY(open.catalog->load());
  if (!table) return std::nullopt;
  open.table = *std::move(table);
  return open;
}

Result<bool> has_live_files_of(TableSite& site, const iceberg::TableMetadata& table,
                               const WriteIntent& intent) {
  const auto tasks = WEIR_TRY(
      iceberg::plan_scan(*WEIR_TRY(store_of(site, intent)), table, table.current_snapshot()));
  return std::ranges::any_of(tasks, [&](const iceberg::ScanTask& task) {
    return task.file.path.contains(intent.write_id);
  });
}

/// An intent from a restored backup can be older than its write's last attempt, so the table is
/// searched for the write even where the intent has none.
Result<Fate> fate_in(TableSite& site, const std::optional<OpenTable>& open,
                     const WriteIntent& intent) {
  if (!open) return intent.attempt && intent.creates_table ? Fate::pending : Fate::lost;
  const iceberg::TableMetadata& table = open->table.metadata;
  if (table.uuid != intent.table_uuid)
    return intent.attempt && open->table.metadata_location == intent.replaces ? Fate::pending
                                                                              : Fate::lost;
  if (snapshot_of_write(site, table, intent.write_id) != nullptr) return Fate::landed;
  Fate fate = intent.attempt
                  ? iceberg::fate_of(table, intent.attempt->snapshot, intent.attempt->parent)
                  : Fate::lost;
  // Only an unbroken history since the write began shows that no later attempt landed.
  if (intent.is_from_backup && fate == Fate::lost &&
      iceberg::fate_of(table, {-1}, intent.base) == Fate::untraceable)
    fate = Fate::untraceable;
  // The snapshot may have been expired while its files live on.
  const bool has_moved = table.head() != intent.base;
  if (fate == Fate::landed || (fate != Fate::untraceable && !has_moved)) return fate;
  return WEIR_TRY(has_live_files_of(site, table, intent)) ? Fate::landed : fate;
}

pipeline::Written written_by(const TableSite& site, const OpenTable& open,
                             const WriteIntent& intent) {
  const iceberg::Snapshot* snapshot = snapshot_of_write(site, open.table.metadata, intent.write_id);
  if (const auto run = snapshot != nullptr ? stamped_run(site, open, *snapshot) : std::nullopt)
    return run->written;
  return {intent.rows, open.reference(intent.attempt.transform(
                           [](const auto& attempt) { return attempt.snapshot; }))};
}

}  // namespace

WriteIntent WriteIntent::for_table(const OpenTable& table) {
  const iceberg::TableMetadata& metadata = table.table.metadata;
  return {.write_id = random_uuid(),
          .table_uuid = metadata.uuid,
          .data_folder = metadata.data_folder(),
          .metadata_folder = metadata.metadata_folder(),
          .base = metadata.head(),
          .through_catalog = table.entry.has_value(),
          .creates_table = table.table.metadata_location.empty(),
          .replaces = metadata.head() ? "" : table.table.metadata_location};
}

Result<WriteIntent> WriteIntent::parse(const std::string& detail) {
  const JsonReader in = WEIR_TRY(JsonReader::parse(detail));
  WriteIntent intent{.write_id = in["writeId"].text(),
                     .table_uuid = in["tableUuid"].text(),
                     .data_folder = in["dataFolder"].text(),
                     .metadata_folder = in["metadataFolder"].text(),
                     .through_catalog = in["throughCatalog"].boolean(),
                     .creates_table = in["createsTable"].boolean(),
                     .rows = in["rows"].integer(),
                     .is_from_backup = in["fromBackup"].boolean_or(false),
                     .replaces = in["replaces"].text_or("")};
  if (in["baseId"].present()) intent.base = {in["baseId"].integer()};
  if (in["snapshotId"].present())
    intent.attempt = Attempt{.snapshot = {in["snapshotId"].integer()}};
  if (intent.attempt && in["parentId"].present())
    intent.attempt->parent = {in["parentId"].integer()};
  return in.finish(std::move(intent));
}

std::string WriteIntent::serialize() const {
  Json json = {{"writeId", write_id},
               {"tableUuid", table_uuid},
               {"dataFolder", data_folder},
               {"metadataFolder", metadata_folder},
               {"throughCatalog", through_catalog},
               {"createsTable", creates_table},
               {"rows", rows}};
  if (is_from_backup) json["fromBackup"] = true;
  put_unless_empty(json, "replaces", replaces);
  if (base) json["baseId"] = base->value;
  if (attempt) json["snapshotId"] = attempt->snapshot.value;
  if (attempt && attempt->parent) json["parentId"] = attempt->parent->value;
  return to_text(json);
}

Result<pipeline::Settlement> settle_write(TableSite& site, const WriteIntent& intent) {
  const std::optional<OpenTable> open = WEIR_TRY(current_table(site, intent));
  Fate fate = WEIR_TRY(fate_in(site, open, intent));
  // A write to this machine's disk ends with its process, and only this machine holds the lease.
  const bool nothing_in_flight = !intent.through_catalog && storage::local_path(site.location) &&
                                 !site.context.database.dialect().shared;
  if (fate == Fate::pending && nothing_in_flight) fate = Fate::lost;

  const pipeline::Written written =
      open ? written_by(site, *open, intent) : pipeline::Written{intent.rows};
  switch (fate) {
    case Fate::landed:
      WEIR_TRY(intent.through_catalog ? remember_commit(site, *open)
                                      : WEIR_TRY(site.path_catalog())->write_hint(open->table));
      return pipeline::Settlement{Verdict::landed, written};
    case Fate::lost:
      WEIR_TRY(remove_write(site, intent));
      return pipeline::Settlement{Verdict::not_landed};
    case Fate::pending: return pipeline::Settlement{Verdict::pending, written};
    default: return pipeline::Settlement{Verdict::blocking, written};
  }
}

Status remove_write(TableSite& site, const WriteIntent& intent) {
  const auto store = WEIR_TRY(store_of(site, intent));
  for (const std::string& folder : {intent.data_folder, intent.metadata_folder}) {
    // In a home that was moved or copied since, the intent names folders that are not this one's.
    const bool is_elsewhere =
        intent.through_catalog
            ? storage::local_path(folder) && !storage::is_under(folder, site.context.settings.store)
            : !storage::is_under(folder, site.location);
    WEIR_TRY(remove_written_files(*store, is_elsewhere ? site.location : folder, intent.write_id));
  }
  // Vended credentials may not reach the prefix.
  if (intent.creates_table && store->list(site.location).transform(std::ranges::empty) == true)
    best_effort("removing empty folders", store->tidy(site.location, ""));
  return {};
}

}  // namespace weir::destinations
