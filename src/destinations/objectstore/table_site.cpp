#include "destinations/objectstore/table_site.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "base/unicode.h"
#include "databricks/prerequisites.h"
#include "databricks/sign_in.h"
#include "databricks/workspace.h"
#include "destinations/objectstore/ownership.h"
#include "destinations/objectstore/place.h"
#include "destinations/reporting.h"
#include "net/retry.h"
#include "net/sign_in.h"
#include "storage/location.h"
#include "storage/stores.h"

namespace weir::destinations {
namespace {

using pipeline::CatalogMode;

iceberg::RestAddress address_of(const WorkspaceAccess& access, const TableName& name) {
  const std::string path = databricks::iceberg_path(access);
  return {.url = access.base_url + path,
          .warehouse = access.iceberg_warehouse.empty() ? name.catalog : access.iceberg_warehouse,
          .prefix = access.iceberg_prefix == "-" ? "" : access.iceberg_prefix,
          // Any other catalog that names no prefix has none.
          .usual_prefix =
              path.contains("/unity-catalog/") ? "catalogs/" + percent_encode(name.catalog) : "",
          .name_space = split(name.schema, '.'),
          .table = name.table};
}

}  // namespace

TableSite::TableSite(pipeline::Context owner, pipeline::Definition pipeline, TableRecord saved)
    : context(std::move(owner)),
      definition(std::move(pipeline)),
      location(target().location(context.settings)),
      record(std::move(saved)) {}

Result<TableSite> TableSite::open(const pipeline::Context& context,
                                  const pipeline::Definition& definition) {
  TableSite site(context, definition,
                 WEIR_TRY(TableRecord::read(context.database, definition.name)));
  // Other catalogs tell names apart by their case.
  const auto has_capitals = [](const std::string& name) { return name != unicode_lower(name); };
  if (auto& block = site.definition.unity_catalog;
      block && (has_capitals(block->catalog) || has_capitals(block->schema)) &&
      site.is_databricks(block->secret)) {
    block->catalog = unicode_lower(block->catalog);
    block->schema = unicode_lower(block->schema);
  }
  // A deleted pipeline's table concerns its successor only at the same prefix or name. Its prefix
  // stays guarded.
  if (const auto& entry = site.record->committed;
      site.has_left_committed_prefix() && entry->is_inherited &&
      (!catalog_mode(definition) || entry->name != site.wanted_table().name))
    site.record.forget_committed();
  return site;
}

bool TableSite::is_guarded() const { return std::ranges::contains(record->guarded, location); }

std::string TableSite::plain_file_start() const {
  return fmt("part-{}-", owner_mark(context, definition.name));
}

bool TableSite::is_own_plain_file(const std::string& file) const {
  return file_name(file).starts_with(plain_file_start());
}

bool TableSite::has_left_committed_prefix() const {
  return record->committed && record->committed->mode == CatalogMode::rest &&
         storage::normalize(record->committed->location) != location;
}

CatalogEntry TableSite::wanted_table() const {
  const pipeline::UnityCatalog& block = *definition.unity_catalog;
  return {.mode = block.mode.value_or(CatalogMode::register_once),
          .name = catalog_name(definition),
          .secret = block.secret};
}

Result<std::shared_ptr<storage::ObjectStore>> TableSite::store() {
  if (store_ == nullptr) store_ = WEIR_TRY(open_store(context, target()));
  return store_;
}

Result<std::shared_ptr<iceberg::PathCatalog>> TableSite::path_catalog() {
  const auto files = WEIR_TRY(store());
  // Where a catalog has committed, the path's own version is not the current one.
  const auto has_moved = [files, owner = context, name = definition.name,
                          here = location](const iceberg::TableMetadata& table) {
    return check_owner(owner, name, table) && !has_catalog_commits(*files, here).value_or(true);
  };
  return std::make_shared<iceberg::PathCatalog>(files, location, has_moved);
}

Result<std::shared_ptr<iceberg::RestCatalog>> TableSite::catalog_of(const CatalogEntry& table) {
  // The definition's secret may have replaced the one that the table was first reached with.
  const bool is_wanted = catalog_mode(definition) && wanted_table().name == table.name;
  const std::string secret = is_wanted ? wanted_table().secret : table.secret;
  auto& catalog = catalogs_[fmt("{} {}", secret, table.name.qualified())];
  if (catalog == nullptr) {
    const WorkspaceAccess access = WEIR_TRY(context.secrets().workspace(secret));
    auto http = databricks::signed_in(
        net::with_retries(net::make_http(), context.settings.retry_seconds * 1000), access);
    catalog = std::make_shared<iceberg::RestCatalog>(
        std::move(http), address_of(access, table.name), context.cancellation);
  }
  return catalog;
}

Result<std::shared_ptr<storage::ObjectStore>> TableSite::store_for(const CatalogEntry& table) {
  if (table.mode != CatalogMode::register_once && !target().is_built_in() &&
      target().credentials_secret.empty()) {
    const auto catalog = WEIR_TRY(catalog_of(table));
    auto vended =
        WEIR_TRY(storage::open_vended_store(location, WEIR_TRY(credentials_of(context, target())),
                                            [catalog] { return catalog->storage_properties(); }));
    if (vended != nullptr) return vended;
  }
  return store();
}

bool TableSite::is_databricks(const std::string& secret) const {
  const auto access = context.secrets().workspace(secret);
  return access && databricks::has_own_iceberg_path(*access);
}

std::string TableSite::principal() const {
  const auto name_in = [&](const WorkspaceAccess& access) {
    return access.oauth ? access.oauth->id
                        : databricks::Workspace(access, 0, context.cancellation).principal();
  };
  return context.secrets()
      .workspace(wanted_table().secret)
      .and_then(name_in)
      .value_or("<principal>");
}

void TableSite::audit(const std::string& action, access::Outcome outcome,
                      const std::string& message) const {
  audit_catalog(context, definition.name, action, outcome, message);
}

pipeline::TableRef OpenTable::reference(std::optional<iceberg::SnapshotId> snapshot) const {
  return {.name = entry ? entry->name.qualified() : "",
          .location = table.metadata.location,
          .metadata_location = table.metadata_location,
          .snapshot_id = snapshot ? std::to_string(snapshot->value) : ""};
}

Result<std::optional<OpenTable>> open_for_reading(TableSite& site,
                                                  std::vector<std::string>& warnings) {
  const std::optional<CatalogEntry>& entry = site.record->committed;
  const bool is_managed =
      entry && entry->mode == CatalogMode::managed && site.definition.unity_catalog;
  if (!is_managed && !(entry && site.is_guarded())) {
    const auto catalog = WEIR_TRY(site.path_catalog());
    auto table = WEIR_TRY(catalog->load());
    if (!table) WEIR_TRY(check_same_store(site.context, site.definition));
    if (!table || site.record->erasing == site.location) return std::nullopt;
    return OpenTable{*std::move(table), catalog, WEIR_TRY(site.store())};
  }
  if (entry->metadata_location.empty()) return std::nullopt;  // Its files were removed by a reset.

  const auto catalog = site.context.settings.unity_catalog_sync
                           ? site.catalog_of(*entry)
                           : fail(ErrorKind::unavailable, "the Unity Catalog sync is switched off");
  auto table = catalog.and_then([](const auto& reached) { return reached->load(); });
  if (table && *table && (*table)->metadata.uuid == entry->uuid) {
    return OpenTable{**std::move(table), *catalog, WEIR_TRY(site.store_for(*entry)), entry};
  }
  WEIR_TRY(site.context.cancellation.check());
  warnings.push_back(fmt("{} is read as of its last recorded commit ({}), because {}",
                         entry->name.qualified(), iso_instant(entry->changed_ms),
                         table ? "the catalog no longer has that table" : table.error().message));
  const auto store = WEIR_TRY(site.store());
  return OpenTable{
      WEIR_TRY(within(warnings.back(), iceberg::read_table(*store, entry->metadata_location))),
      nullptr, store, entry};
}

}  // namespace weir::destinations
