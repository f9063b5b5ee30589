#include "destinations/objectstore/table_opener.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "destinations/objectstore/catalog_messages.h"
#include "destinations/objectstore/erase.h"
#include "destinations/objectstore/ownership.h"
#include "destinations/objectstore/place.h"
#include "iceberg/table/commit.h"
#include "iceberg/table/evolution.h"
#include "storage/location.h"

namespace weir::destinations {
namespace {

using access::Outcome;
using pipeline::CatalogMode;

/// Long enough that an adopted table's log still reaches back to the file it was adopted from.
const TextMap::value_type& long_history() {
  static const TextMap::value_type property = {"write.metadata.previous-versions-max", "1000"};
  return property;
}

/// The record's entry for `table`, which the definition names.
CatalogTable entry_for(const TableSite& site, const iceberg::Table& table) {
  CatalogTable entry = site.wanted_table();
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

class Opener {
 public:
  Opener(TableSite& site, Observation& seen, RowSource& rows, pipeline::Journal& journal)
      : site_(site), seen_(seen), rows_(rows), journal_(journal) {}

  Result<OpenTable> open() {
    const CatalogPlan plan = seen_.plan;
    if (plan.action == Action::fail) return give_up(explain(site_, seen_, plan.reason));
    if (plan.action == Action::create || seen_.situation.delete_before_write)
      WEIR_TRY(count_rows(rows_));
    WEIR_TRY(clear_the_way());
    switch (plan.action) {
      case Action::create: return create();
      case Action::adopt: return adopt();
      case Action::commit: return stamped(*seen_.in_catalog);
      case Action::refuse_and_write_by_path: return refuse(explain(site_, seen_, plan.reason));
      default:
        if (plan.reason == Reason::sync_off)
          journal_.note(
              "uc-sync: the Unity Catalog sync is switched off, so the table is written by path");
        return by_path();
    }
  }

 private:
  bool is_managed() const { return seen_.situation.wanted == CatalogMode::managed; }

  Status clear_the_way() {
    TableRecord& record = site_.record;
    if (!is_managed() &&
        (seen_.situation.delete_before_write || record.erasing == site_.location)) {
      WEIR_TRY(erase_before_write(site_, seen_));
    }
    const bool guard_lapsed = site_.is_guarded() && !is_managed() &&
                              seen_.situation.at_prefix == AtPrefix::nothing &&
                              (seen_.plan.writes_by_path() || seen_.plan.action == Action::create);
    if (guard_lapsed) std::erase(record.guarded, site_.location);
    if (seen_.plan.forgets_committed) {
      const std::string warning = forgetting_warning(site_, seen_);
      journal_.warn("uc-rest: " + warning);
      site_.audit("rest-commit", Outcome::warning, warning);
      record.committed.reset();
      record.refused_reason.clear();
    }
    return guard_lapsed || seen_.plan.forgets_committed ? site_.save() : Status();
  }

  Result<iceberg::NewTable> new_table(bool in_catalog) const {
    iceberg::NewTable table{.location = is_managed() ? "" : site_.location,
                            .schema = iceberg::schema_for(rows_.columns()),
                            .properties = owner_properties(site_.context, site_.definition.name)};
    table.spec = WEIR_TRY(iceberg::make_spec(table.schema, site_.target().partition_by));
    // Databricks manages that property on every table that it creates.
    if (!in_catalog || !site_.is_databricks(site_.wanted_table().secret))
      table.properties.insert(long_history());
    return table;
  }

  Result<OpenTable> by_path() {
    if (seen_.by_path) return existing_by_path(site_, *seen_.by_path);
    if (!seen_.other_files.empty()) return foreign_files(site_.location, seen_.other_files);
    return OpenTable{{iceberg::initial_metadata(WEIR_TRY(new_table(false)))},
                     WEIR_TRY(site_.path_catalog()),
                     WEIR_TRY(site_.store())};
  }

  Status record_refusal(const Error& reason, Outcome outcome) {
    site_.audit("rest-commit", outcome, reason.describe());
    site_.record.refused_reason = reason.describe();
    site_.record.last_run_id = journal_.facts().run_id;
    return site_.save();
  }

  std::unexpected<Error> give_up(Error reason) {
    std::ignore = record_refusal(reason, Outcome::failure);
    if (reason.kind == ErrorKind::conflict)
      reason.kind = ErrorKind::denied;  // Writing again would not help.
    return fail(reason.within("uc-rest"));
  }

  /// Falls back to a path write where that is safe.
  Result<OpenTable> refuse(const Error& reason) {
    WEIR_TRY(site_.context.cancellation.check());
    if (is_managed() || site_.is_guarded()) return give_up(reason);
    WEIR_TRY(record_refusal(reason, Outcome::warning));
    journal_.warn(fmt("uc-rest: refused, so the rows are written by path: {}", reason.describe()));
    return by_path();
  }

  Result<OpenTable> create() {
    std::optional<CatalogTable>& created = site_.record.created;
    // An earlier request may still arrive, so its token stays good.
    const bool is_retry =
        created && created->uuid.empty() && created->name == site_.wanted_table().name;
    const std::string token = is_retry ? created->token : random_uuid();
    created = site_.wanted_table();
    created->token = token;
    WEIR_TRY(site_.save());

    iceberg::NewTable table = WEIR_TRY(new_table(true));
    table.properties[site_.context.settings.marker + ".creationToken"] = token;
    const auto catalog = WEIR_TRY(site_.catalog_of(*created));
    auto made = settled(*catalog, catalog->create(table));
    if (!made) {
      if (made.error().kind == ErrorKind::outcome_unknown)
        return give_up({ErrorKind::unavailable, made.error().message, made.error().fix});
      if (!is_retry) created.reset();
      return refuse(with_prerequisite(site_, made.error()));
    }
    seen_.in_catalog = *std::move(made);
    if (marker_property(seen_.in_catalog->metadata, site_.context.settings.marker,
                        "creationToken") != token &&
        answered_by_reload_) {
      created.reset();
      return refuse(explain(site_, seen_, Reason::name_taken));
    }
    created = entry_for(site_, *seen_.in_catalog);
    created->token = token;
    if (classify(site_, *seen_.in_catalog, seen_.by_path) !=
        (is_managed() ? InCatalog::own_managed : InCatalog::current)) {
      return refuse(
          explain(site_, seen_, is_managed() ? Reason::other_bucket : Reason::placed_elsewhere));
    }
    journal_.note(fmt("uc-rest: created {} at {} through the catalog",
                      site_.wanted_table().name.qualified(), seen_.in_catalog->metadata.location));
    return through_catalog(site_, *seen_.in_catalog);
  }

  /// The table that a create or register call left. After a conflict or a lost answer, that is
  /// whatever the catalog now holds, which may be someone else's.
  Result<iceberg::Table> settled(iceberg::RestCatalog& catalog, iceberg::CommitOutcome outcome) {
    if (auto* done = std::get_if<iceberg::Committed>(&outcome)) return std::move(done->table);
    const auto* rejected = std::get_if<iceberg::Rejected>(&outcome);
    if (rejected != nullptr && rejected->reason.kind != ErrorKind::conflict)
      return fail(rejected->reason);
    answered_by_reload_ = true;
    if (auto table = catalog.load(); table && *table) return **std::move(table);
    const Error& reason =
        rejected != nullptr ? rejected->reason : std::get<iceberg::Unknown>(outcome).reason;
    return fail(ErrorKind::outcome_unknown, reason.message, reason.fix);
  }

  Result<OpenTable> adopt() {
    // After an admin dropped a table that was committed through the catalog, its last commit is
    // current.
    const std::string file = site_.is_guarded() ? site_.record.committed->metadata_location
                                                : seen_.by_path->metadata_location;
    if (!site_.is_guarded()) WEIR_TRY(existing_by_path(site_, *seen_.by_path));
    const auto catalog = WEIR_TRY(site_.catalog_of(site_.wanted_table()));
    auto registered = settled(*catalog, catalog->register_table(file));
    if (!registered) {
      Error error = with_prerequisite(
          site_, registered.error().within("the existing table cannot be adopted"));
      if (error.kind == ErrorKind::outcome_unknown) error.kind = ErrorKind::unavailable;
      if (error.kind == ErrorKind::unsupported ||
          (error.kind == ErrorKind::not_found &&
           site_.is_databricks(site_.wanted_table().secret))) {
        error.fix =
            "This catalog has no register call. Start from a new prefix, or set deleteBeforeWrite "
            "for one run, so that the table is created through the catalog.";
      }
      return refuse(error);
    }
    seen_.in_catalog = *std::move(registered);
    if (classify(site_, *seen_.in_catalog, seen_.by_path) != InCatalog::current)
      return refuse(explain(site_, seen_, Reason::name_taken));
    if (site_.is_guarded()) {
      journal_.warn(
          fmt("uc-rest: the catalog no longer had {}, so its last recorded commit was adopted "
              "again: {}",
              site_.wanted_table().name.qualified(), file));
    }
    return stamped(*seen_.in_catalog);
  }

  /// A table that reached the catalog from a path is marked, once, with the file it came from.
  Result<OpenTable> stamped(const iceberg::Table& table) {
    OpenTable open = WEIR_TRY(through_catalog(site_, table));
    const std::string& marker = site_.context.settings.marker;
    if (!seen_.by_path || is_managed() ||
        !marker_property(table.metadata, marker, "adopted-from").empty())
      return open;
    const Status stamp = set_properties(
        open, {{marker + ".adopted-from", seen_.by_path->metadata_location}, long_history()},
        site_.context.cancellation);
    if (!stamp) return give_up({ErrorKind::unavailable, stamp.error().message, stamp.error().fix});
    WEIR_TRY(remember_commit(site_, open));
    journal_.note(fmt("uc-rest: adopted {} from {} (stamped)", open.entry->name.qualified(),
                      seen_.by_path->metadata_location));
    return open;
  }

  TableSite& site_;
  Observation& seen_;
  RowSource& rows_;
  pipeline::Journal& journal_;
  bool answered_by_reload_ = false;
};

}  // namespace

Result<OpenTable> open_for_writing(TableSite& site, Observation& seen, RowSource& rows,
                                   pipeline::Journal& journal) {
  return Opener(site, seen, rows, journal).open();
}

Result<OpenTable> through_catalog(TableSite& site, iceberg::Table table) {
  const CatalogTable entry = entry_for(site, table);
  TableRecord& record = site.record;
  if (!record.committed || record.committed->uuid != entry.uuid ||
      record.committed->name != entry.name) {
    record.committed = entry;
    record.registered.reset();
    if (record.created && record.created->name == entry.name) record.created.reset();
    if (entry.mode == CatalogMode::rest && !site.is_guarded())
      record.guarded.push_back(site.location);
    WEIR_TRY(site.save());
  }
  return OpenTable{std::move(table), WEIR_TRY(site.catalog_of(entry)),
                   WEIR_TRY(site.store_for(entry)), entry};
}

Result<OpenTable> open_for_maintenance(TableSite& site) {
  std::get<pipeline::ObjectStoreTarget>(site.definition.target).delete_before_write = false;
  const Observation seen = WEIR_TRY(observe(site));
  if (seen.plan.action == Action::fail) return fail(explain(site, seen, seen.plan.reason));
  if (seen.plan.action == Action::commit) return through_catalog(site, *seen.in_catalog);
  if (seen.planned_table() == nullptr || site.is_guarded()) {
    return fail(ErrorKind::not_found, fmt("pipeline {} has no table yet", site.definition.name),
                fmt("Load something with `weir load FILE --pipeline {}`.",
                    shell_word(site.definition.name)));
  }
  return existing_by_path(site, *seen.by_path);
}

Status remember_commit(TableSite& site, const OpenTable& table) {
  if (!table.entry || !site.record.committed ||
      site.record.committed->uuid != table.table.metadata.uuid)
    return {};
  site.record.committed->metadata_location = table.table.metadata_location;
  site.record.committed->changed_ms = now_ms();
  site.record.refused_reason.clear();
  site.record.last_error.clear();
  return site.save();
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

}  // namespace weir::destinations
