#include "destinations/objectstore/registration.h"

#include "base/clock.h"
#include "base/text.h"
#include "destinations/objectstore/catalog_messages.h"
#include "storage/location.h"

namespace weir::destinations {
namespace {

/// The metadata file that the catalog points at, after registering `file` if it had no such table.
Result<std::string> catalog_pointer(TableSite& site, const CatalogTable& entry,
                                    const std::string& file) {
  const auto catalog = WEIR_TRY(site.catalog_of(entry));
  if (const auto known = WEIR_TRY(catalog->load())) return known->metadata_location;
  const iceberg::CommitOutcome outcome = catalog->register_table(file);
  if (const auto* done = std::get_if<iceberg::Committed>(&outcome))
    return done->table.metadata_location;

  const auto* rejected = std::get_if<iceberg::Rejected>(&outcome);
  Error error = rejected != nullptr ? rejected->reason : std::get<iceberg::Unknown>(outcome).reason;
  if (rejected == nullptr || error.kind == ErrorKind::conflict) {
    if (const auto known = catalog->load(); known && *known) return (*known)->metadata_location;
  }
  if (error.kind == ErrorKind::unsupported ||
      (error.kind == ErrorKind::not_found && site.is_databricks(entry.secret))) {
    error.fix =
        "This catalog has no register call. On Databricks, use catalogMode managed or the "
        "Databricks destination.";
  }
  return fail(error);
}

}  // namespace

void register_table(TableSite& site, const pipeline::TableRef& table, pipeline::Journal& journal) {
  CatalogTable entry = site.wanted_table();
  const std::string name = entry.name.qualified();
  TableRecord& record = site.record;
  Result<std::string> pointer = catalog_pointer(site, entry, table.metadata_location);
  if (pointer && !storage::is_under(*pointer, site.location + "/metadata")) {
    record.registered.reset();
    pointer = fail(
        ErrorKind::denied,
        fmt("Unity Catalog already has a table {} that points somewhere else: {}", name, *pointer),
        "Weir never replaces, merges or drops a table. Rename the pipeline or choose another "
        "schema.");
  }
  record.last_run_id = journal.facts().run_id;
  record.refused_reason.clear();
  record.last_error = pointer ? "" : with_prerequisite(site, pointer.error()).describe();
  std::string message = fmt("{} was not registered: {}", name, record.last_error);
  if (pointer) {
    if (!record.registered || record.registered->metadata_location != *pointer ||
        record.registered->name != entry.name) {
      entry.location = site.location;
      entry.metadata_location = *pointer;
      entry.changed_ms = now_ms();
      record.registered = entry;
    }
    record.registration_is_stale =
        storage::normalize(*pointer) != storage::normalize(table.metadata_location);
    message = record.registration_is_stale
                  ? fmt("Unity Catalog's pointer for {} is behind (stale): it is at {}, and the "
                        "table is at {}. To keep it current, "
                        "have an admin drop the entry and set catalogMode rest.",
                        name, *pointer, table.metadata_location)
                  : fmt("registered {} at {}", name, *pointer);
  }
  const bool is_current = pointer && !record.registration_is_stale;
  is_current ? journal.note("uc-register: " + message) : journal.warn("uc-register: " + message);
  site.audit("register", is_current ? access::Outcome::success : access::Outcome::warning, message);
  std::ignore = site.save();  // The next run asks the catalog again anyway.
}

}  // namespace weir::destinations
