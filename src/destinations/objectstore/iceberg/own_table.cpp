#include "destinations/objectstore/iceberg/own_table.h"

#include <algorithm>

#include "base/best_effort.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "destinations/objectstore/catalog_messages.h"
#include "destinations/objectstore/erase.h"
#include "destinations/objectstore/iceberg/iceberg_write.h"
#include "destinations/objectstore/iceberg/old_metadata.h"
#include "destinations/objectstore/observation.h"
#include "destinations/objectstore/ownership.h"
#include "destinations/objectstore/place.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/relocation.h"
#include "iceberg/table/table_files.h"
#include "storage/location.h"

namespace weir::destinations {
namespace {

using pipeline::CatalogMode;

Result<OpenTable> open_for_maintenance(TableSite& site) {
  site.definition.writing.delete_before_write = false;
  const Observation seen = WEIR_TRY(observe_in_place(site));
  if (seen.plan.action == Action::fail) return fail(explain(site, seen, seen.plan.reason));
  if (seen.plan.action == Action::commit) return through_catalog(site, *seen.in_catalog);
  if (seen.planned_table() == nullptr || site.is_guarded()) {
    return fail(ErrorKind::not_found, fmt("pipeline {} has no table yet", site.definition.name),
                fmt("Load something with `weir load FILE --pipeline {}`.",
                    shell_word(site.definition.name)));
  }
  return existing_by_path(site, *seen.by_path);
}

}  // namespace

CatalogEntry entry_for(const TableSite& site, const iceberg::Table& table) {
  CatalogEntry entry = site.wanted_table();
  entry.uuid = table.metadata.uuid;
  entry.location = table.metadata.location;
  entry.metadata_location = table.metadata_location;
  entry.changed_ms = now_ms();
  return entry;
}

Result<OpenTable> existing_by_path(TableSite& site, iceberg::Table table) {
  WEIR_TRY(check_owner(site.context, site.definition.name, table.metadata));
  if (storage::normalize(table.metadata.location) != site.location) {
    return fail(
        ErrorKind::denied,
        fmt("the table at {} says that it is at {}", site.location, table.metadata.location),
        "Iceberg tables hold absolute paths. Move it back, or give the pipeline a new prefixKey.");
  }
  return OpenTable{std::move(table), WEIR_TRY(site.path_catalog()), WEIR_TRY(site.store())};
}

Result<OpenTable> through_catalog(TableSite& site, iceberg::Table table) {
  const CatalogEntry entry = entry_for(site, table);
  if (site.record.take_up(entry, site.location)) WEIR_TRY(site.save());
  return OpenTable{std::move(table), WEIR_TRY(site.catalog_of(entry)),
                   WEIR_TRY(site.store_for(entry)), entry};
}

Result<pipeline::TableRef> change_own_table(TableSite& site,
                                            const std::function<Status(OpenTable&)>& change) {
  OpenTable table = WEIR_TRY(open_for_maintenance(site));
  WEIR_TRY(trash_replaced_table(site, table.table));
  const std::string before = table.table.metadata_location;
  WEIR_TRY(change(table));
  if (site.record->registered && table.table.metadata_location != before) {
    site.record.mark_registration_stale();
    WEIR_TRY(site.save());
  }
  WEIR_TRY(remember_commit(site, table));
  best_effort("removing old metadata", trim_metadata(site, table));
  return table.reference(table.table.metadata.head());
}

Status remember_commit(TableSite& site, const OpenTable& table) {
  const bool is_new = table.entry && site.record.note_commit(table.table.metadata.uuid,
                                                             table.table.metadata_location);
  return is_new ? site.save() : Status();
}

Status set_properties(OpenTable& table, const TextMap& properties,
                      const Cancellation& cancellation) {
  const std::string uuid = table.table.metadata.uuid;
  const iceberg::CommitSteps steps{
      .prepare = [&](const iceberg::Table&) -> Result<iceberg::TableChange> {
        return iceberg::TableChange{{iceberg::AssertTableUuid{uuid}},
                                    {iceberg::SetProperties{properties}}};
      },
      .has_landed =
          [&](const iceberg::TableMetadata& now) {
            return std::ranges::includes(now.properties, properties);
          }};
  table.table =
      WEIR_TRY(iceberg::commit_with_retries(*table.catalog, table.table, steps, cancellation));
  return {};
}

namespace {

Status commit_new_paths(TableSite& site, const iceberg::Table& moved) {
  WEIR_TRY(check_writable(site, moved.metadata, {}));
  const auto store = WEIR_TRY(site.store());
  const auto scratch = WEIR_TRY(Scratch::create(site.context.settings.temporary_folder));
  const std::string write_id = new_rewrite_id(site.context, site.definition.name);
  auto relocation =
      iceberg::relocate(*store, moved.metadata, write_id, *scratch, site.context.cancellation);
  if (!relocation) {
    best_effort("removing a rewrite's files",
                remove_written_files(*store, site.location, write_id));
    return fail(relocation.error());
  }
  const iceberg::CommitOutcome outcome =
      WEIR_TRY(site.path_catalog())->commit({relocation->table, moved.metadata_location}, {});
  // The new files stay after a conflict too, since the rival may be this very request, sent twice.
  if (const auto* rejected = std::get_if<iceberg::Rejected>(&outcome))
    return fail(rejected->reason);
  if (const auto* open = std::get_if<iceberg::Unknown>(&outcome))
    return fail(ErrorKind::unavailable, open->reason.message, open->reason.fix);
  best_effort("removing unused manifests", iceberg::remove_all(*store, relocation->superseded));
  return {};
}

}  // namespace

Result<Observation> observe_in_place(TableSite& site) {
  Observation seen = WEIR_TRY(observe(site));
  if (!seen.has_moved_table()) return seen;
  WEIR_TRY(
      within("cannot give the moved table its new paths", commit_new_paths(site, *seen.by_path)));
  return observe(site);
}

namespace {

using pipeline::CatalogMode;

Result<OpenTable> table_at_prefix(TableSite& site) {
  const Observation seen = WEIR_TRY(observe_in_place(site));
  if (seen.situation.in_catalog == InCatalog::unreachable)
    return fail(explain(site, seen, Reason::unreachable));
  const bool catalog_is_behind =
      seen.in_catalog && seen.by_path &&
      WEIR_TRY(site.path_catalog())->version_of(seen.in_catalog->metadata_location) &&
      storage::normalize(seen.in_catalog->metadata_location) !=
          storage::normalize(seen.by_path->metadata_location);
  if (seen.in_catalog && storage::normalize(seen.in_catalog->metadata.location) == site.location &&
      !catalog_is_behind) {
    return through_catalog(site, *seen.in_catalog);
  }
  if (site.is_guarded() || WEIR_TRY(has_catalog_commits(*WEIR_TRY(site.store()), site.location))) {
    return fail(ErrorKind::denied,
                fmt("the table at {} is committed through a catalog, so writing it by path would "
                    "split its history",
                    site.location),
                "Give the pipeline catalogMode rest with that catalog, then adopt it.");
  }
  if (!seen.by_path) {
    return fail(
        ErrorKind::not_found, fmt("there is no Iceberg table at {}", site.location),
        "To adopt one somewhere else, first save a definition whose prefixKey is its folder.");
  }
  return OpenTable{*seen.by_path, WEIR_TRY(site.path_catalog()), WEIR_TRY(site.store())};
}

}  // namespace

Result<pipeline::TableRef> adopt_table(TableSite& site) {
  if (catalog_mode(site.definition) == CatalogMode::managed) {
    return fail(ErrorKind::denied,
                "catalogMode managed writes only to a table that the pipeline created",
                "Choose another schema, or have an admin drop the table.");
  }
  OpenTable table = WEIR_TRY(table_at_prefix(site));
  if (storage::normalize(table.table.metadata.location) != site.location) {
    return fail(
        ErrorKind::denied,
        fmt("the table at {} says that it is at {}", site.location, table.table.metadata.location),
        "Iceberg tables hold absolute paths, so a copy of another's table cannot be adopted.");
  }
  if (!check_owner(site.context, site.definition.name, table.table.metadata)) {
    WEIR_TRY(set_properties(
        table, owner_properties(site.context, site.definition.name, &table.table.metadata),
        site.context.cancellation));
    WEIR_TRY(remember_commit(site, table));
  }
  return table.reference(table.table.metadata.head());
}

}  // namespace weir::destinations
