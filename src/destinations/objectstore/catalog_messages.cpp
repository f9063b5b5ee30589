#include "destinations/objectstore/catalog_messages.h"

#include "base/text.h"
#include "base/wording.h"
#include "databricks/prerequisites.h"
#include "destinations/objectstore/place.h"
#include "destinations/reporting.h"
#include "storage/location.h"
#include "storage/stores.h"

namespace weir::destinations {
namespace {

using pipeline::CatalogMode;

std::string bucket_of(const std::string& location) {
  const auto object = storage::bucket_and_key(location);
  return object ? "bucket " + object->bucket : "the folder " + location;
}

}  // namespace

Error with_prerequisite(const TableSite& site, Error error) {
  if (!site.definition.unity_catalog || !site.is_databricks(site.wanted_table().secret))
    return error;
  const TableName name = site.wanted_table().name;
  return databricks::with_external_access_fix(
      std::move(error), name,
      catalog_mode(site.definition) == CatalogMode::managed
          ? fmt("the MANAGED LOCATION of {}.{}", name.catalog, name.schema)
          : site.location,
      [&] { return site.principal(); });
}

Error explain(const TableSite& site, const Observation& seen, Reason reason) {
  const CatalogEntry earlier = site.record->committed.value_or(CatalogEntry{});
  // With the record lost, only the files at the prefix show that a catalog has the table.
  const std::string recorded =
      site.record->committed ? earlier.name.qualified() : "the catalog's table at " + site.location;
  const std::string name = seen.situation.wanted ? site.wanted_table().name.qualified() : recorded;
  const std::string earlier_name = site.record->committed ? earlier.name.qualified() : name;
  const iceberg::Table found = seen.in_catalog.value_or(iceberg::Table{});
  const std::string path_file = seen.by_path ? seen.by_path->metadata_location : "no file";
  const bool managed = seen.situation.wanted == CatalogMode::managed;
  const std::string no_path = managed ? "catalogMode managed never writes by path"
                                      : "a write by path would split the table's history";
  const std::string start_over =
      fmt("point the pipeline at a new prefix and have an admin drop {}.", earlier_name);
  const auto error = [](std::string message, std::string fix) {
    return Error{ErrorKind::denied, std::move(message), std::move(fix)};
  };

  switch (reason) {
    case Reason::sync_off:
      return error(
          fmt("the Unity Catalog sync is switched off ({}_UNITY_CATALOG_SYNC=false), and {}",
              ascii_upper(product_name(site.context.settings)), no_path),
          "Switch it on again.");
    case Reason::unreachable: {
      Error cause = with_prerequisite(site, seen.catalog_error);
      if (seen.plan.action == Action::fail) cause.message += "; " + no_path;
      return {cause.kind == ErrorKind::conflict ? ErrorKind::unavailable : cause.kind,
              cause.message, cause.fix};
    }
    case Reason::pointer_behind:
      return error(
          fmt("Unity Catalog's pointer for {} is behind: it is at {}, and the table is at {}", name,
              found.metadata_location, path_file),
          fmt("Weir never drops a table. Have an admin drop {}; the next run registers the current "
              "file.",
              name));
    case Reason::name_taken:
      return error(
          fmt("Unity Catalog already has a table {} at {}, which this pipeline did not create{}",
              name, found.metadata.location, managed ? "" : " at its prefix"),
          "Weir never replaces, merges or drops a table. Rename the pipeline, choose another "
          "schema, or have an admin drop it.");
    case Reason::placed_elsewhere:
      return error(
          fmt("the catalog created {} at {}, not at the pipeline's prefix {}", name,
              found.metadata.location, site.location),
          fmt("Use catalogMode managed, which takes that table over, or have an admin drop {}.",
              name));
    case Reason::history_split:
      return error(
          fmt("the history of {} has split: the catalog is at {}, and the prefix is at {}", name,
              found.metadata_location, path_file),
          "Something wrote to the table by path. Check which rows you need, then " + start_over);
    case Reason::files_removed:
      return error(fmt("Unity Catalog still holds {}, whose files at {} have been removed", name,
                       site.location),
                   fmt("Weir never drops a table. Have an admin drop {}.", name));
    case Reason::other_bucket:
      return error(fmt("the catalog placed {} in {}, and the pipeline writes to {}", name,
                       bucket_of(found.metadata.location), bucket_of(site.location)),
                   "Use a schema whose MANAGED LOCATION is in the pipeline's bucket, or change "
                   "destinationBucketOverride.");
    case Reason::store_out_of_reach:
      return error(
          "Unity Catalog cannot place a managed table in the built-in store (provider minio)",
          fmt("Set provider: {}, with the bucket that holds the schema's MANAGED LOCATION.",
              listed(storage::providers(), "or")));
    case Reason::foreign_files: return foreign_files(site.location, seen.other_files).error();
    case Reason::would_delete_catalog_table: {
      const std::string holder = seen.situation.may_be_registered
                                     ? site.record->registered->name.qualified()
                                     : earlier_name;
      return error(
          fmt("deleteBeforeWrite would remove the files of {}, which the catalog holds at this "
              "prefix",
              holder),
          fmt("Remove deleteBeforeWrite, use a new prefix, or have an admin drop {} first.",
              holder));
    }
    case Reason::would_leave_rest:
      return error(fmt("{} has been committed through the catalog with catalogMode rest, and "
                       "switching away from that is not supported",
                       earlier_name),
                   managed ? fmt("Keep rest, or have an admin drop {} first.", earlier_name)
                           : "Keep catalogMode rest, or " + start_over);
    case Reason::would_leave_managed:
      return error(fmt("{} is a managed table at {}, and Weir never converts a table between modes",
                       earlier_name, earlier.location),
                   fmt("Keep catalogMode managed, or have an admin drop {} first.", earlier_name));
    case Reason::renamed_while_guarded:
      if (earlier_name == name) {
        return error(fmt("the files at {} were committed through the catalog, which no longer has "
                         "their table",
                         site.location),
                     "Point the pipeline at a new prefix.");
      }
      return error(fmt("the table at {} was committed through the catalog as {}, and the pipeline "
                       "now names {}",
                       site.location, earlier_name, name),
                   "Restore the catalog and schema, or " + start_over);
    default: return error("the catalog cannot be used", "");
  }
}

std::string forgetting_warning(const TableSite& site, const Observation& seen) {
  const CatalogEntry& earlier = *site.record->committed;
  if (seen.situation.committed == Committed::dropped) {
    return fmt("the catalog no longer has {}, which earlier runs committed to; ignoring that state",
               earlier.name.qualified());
  }
  return fmt(
      "forgetting the managed table {} at {}, which this pipeline no longer reaches; it stays in "
      "Unity Catalog until an admin drops it",
      earlier.name.qualified(), earlier.location);
}

std::vector<std::string> leftover_warnings(const TableSite& site, bool keeps_pipeline) {
  std::vector<std::string> warnings;
  const TableRecord& record = site.record;
  if (record->committed) {
    const std::string name = record->committed->name.qualified();
    if (record->committed->mode == CatalogMode::managed) {
      warnings.push_back(
          fmt("Unity Catalog owns {} and its files (catalogMode managed); {} deleted nothing "
              "there; drop {} in Unity Catalog to remove the data",
              name, product_name(site.context.settings), name));
    } else {
      warnings.push_back(fmt(
          "Unity Catalog still holds {}; have an admin drop it{}", name,
          keeps_pipeline && site.is_guarded()
              ? ". The next run will fail until then, or until the pipeline moves to a new prefix"
              : ""));
    }
  }
  if (record->registered &&
      (!record->committed || record->committed->name != record->registered->name)) {
    warnings.push_back(
        fmt("Unity Catalog still has {} registered at {}, a location that no longer exists; have "
            "an admin drop it",
            record->registered->name.qualified(), record->registered->location));
  }
  if (record->created) {
    warnings.push_back(
        fmt("Unity Catalog {} {}, created by {} but never written to; have an admin drop it",
            record->created->uuid.empty() ? "may hold" : "still holds",
            record->created->name.qualified(), product_name(site.context.settings)));
  }
  return warnings;
}

}  // namespace weir::destinations
