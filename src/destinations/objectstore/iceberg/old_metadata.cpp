#include "destinations/objectstore/iceberg/old_metadata.h"

#include <ranges>

#include "storage/location.h"

namespace weir::destinations {

Status trim_metadata(const TableSite& site, const OpenTable& table, size_t keep, bool thorough) {
  constexpr size_t most_at_once = 50;
  const iceberg::TableMetadata& metadata = table.table.metadata;
  const std::optional<CatalogEntry>& registered = site.record->registered;
  // The catalog may point at a file that the record does not know of yet.
  const bool is_unsure =
      !registered && catalog_mode(site.definition) == pipeline::CatalogMode::register_once;
  if (table.is_managed() || is_unsure || !metadata.flag_property("gc.enabled", true) ||
      !metadata.flag_property("write.metadata.delete-after-commit.enabled", true))
    return {};
  const iceberg::PathCatalog path(table.store, site.location);
  for (const auto& entry :
       metadata.metadata_log | std::views::reverse | std::views::drop(keep) |
           std::views::take(thorough ? metadata.metadata_log.size() : most_at_once)) {
    const std::string file = storage::normalize(entry.file);
    // Once a catalog commits, the path's versions show where its table came from.
    if (parent_folder(file) != site.location + "/metadata" || !file.contains(".metadata.json") ||
        path.version_of(file).has_value() == table.entry.has_value() ||
        (registered && file == storage::normalize(registered->metadata_location)))
      continue;
    if (WEIR_TRY(table.store->size_of(file)).value_or(0) > 0) {
      WEIR_TRY(table.entry ? table.store->remove(file) : table.store->put(file, ""));
    } else if (!thorough) {
      break;
    }
  }
  return {};
}

}  // namespace weir::destinations
