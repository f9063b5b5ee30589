#include "destinations/destinations.h"

#include <algorithm>

#include "access/secret_fields.h"
#include "base/text.h"
#include "base/wording.h"
#include "databricks/prerequisites.h"
#include "destinations/databricks/connection.h"
#include "destinations/databricks/databricks_destination.h"
#include "destinations/databricks/sync_record.h"
#include "destinations/objectstore/object_store_destination.h"
#include "destinations/objectstore/place.h"
#include "destinations/objectstore/table_record.h"
#include "net/url.h"
#include "pipeline/column_change_log.h"
#include "pipeline/definition_store.h"
#include "storage/location.h"
#include "storage/stores.h"

namespace weir::destinations {
namespace {

using pipeline::CatalogMode;
using Warnings = std::vector<std::string>;

/// The secret's fields; nothing, with a warning, where it cannot be read yet.
std::optional<TextMap> secret_fields(const pipeline::Context& context, const std::string& name,
                                     Warnings& warnings) {
  auto fields = context.secrets().get(name);
  if (!fields) warnings.push_back(fields.error().describe());
  return fields ? std::optional(*std::move(fields)) : std::nullopt;
}

void review_place(const pipeline::Context& context, const pipeline::Definition& definition,
                  Warnings& warnings) {
  const pipeline::ObjectStoreTarget& target = *definition.object_store();
  if (!target.secret.empty()) {
    if (const auto store = open_store(context, target); !store)
      warnings.push_back(store.error().describe());
  }
  if (const auto url = net::parse_url(target.endpoint); url && url->is_exposed()) {
    warnings.push_back(
        fmt("endpoint uses http://, so data and signed requests would travel unencrypted to {}. "
            "Use https:// where the server has it.",
            url->host));
  }
  const std::string location = location_of(context.settings, target);
  for (const auto& other : pipeline::DefinitionStore(context.database)
                               .all()
                               .value_or(std::vector<pipeline::Definition>{})) {
    if (other.name == definition.name || other.object_store() == nullptr) continue;
    if (!storage::overlaps(location, location_of(context.settings, *other.object_store())))
      continue;
    warnings.push_back(
        fmt("the prefix overlaps that of the pipeline {}. Weir keeps their files apart, but other "
            "readers may not.",
            in_quotes(other.name)));
  }
}

Status review_catalog(const pipeline::Context& context, const pipeline::Definition& definition,
                      Warnings& warnings) {
  const std::string& secret = definition.unity_catalog->secret;
  const auto fields = secret_fields(context, secret, warnings);
  if (!fields) return {};
  const auto access = access::workspace_access(secret, *fields);
  if (!access) warnings.push_back(access.error().describe());
  if (!access) return {};

  const CatalogMode mode = *definition.catalog_mode();
  const std::string host = WEIR_TRY(net::parse_url(access->base_url)).host;
  if (mode != CatalogMode::managed && databricks::is_databricks_host(host)) {
    warnings.push_back(
        fmt("{} is a Databricks workspace, and Databricks {}. Use catalogMode managed, or the "
            "databricks destination.",
            host,
            mode == CatalogMode::rest
                ? "creates a managed table at its own location, which Weir refuses to write to"
                : "has no Iceberg REST register call, so the table will not be registered"));
  }
  if (mode != CatalogMode::managed || !databricks::has_own_iceberg_path(*access)) return {};
  const pipeline::ObjectStoreTarget& target = *definition.object_store();
  if (target.is_built_in()) {
    warnings.push_back(fmt(
        "Unity Catalog cannot place a managed table in the built-in store, so every run will fail. "
        "Set provider: {}.",
        listed(storage::providers(), "or")));
  }
  const auto transformed = std::ranges::find_if(target.partition_by, [](const PartitionBy& p) {
    return p.transform.kind != TransformKind::identity;
  });
  if (transformed == target.partition_by.end()) return {};
  return fail(
      ErrorKind::invalid,
      fmt("destination.objectStore.partitionBy: Databricks refuses partition transforms such as {}",
          to_string(*transformed)),
      "Partition by plain columns, or not at all.");
}

Status review_databricks(const pipeline::Context& context, const pipeline::DatabricksTarget& target,
                         Warnings& warnings) {
  if (!target.warehouse.empty()) {
    WEIR_TRY(within("destination.database.warehouse", databricks::warehouse_id(target.warehouse)));
    if (ascii_lower(target.warehouse).contains("pwd=") ||
        ascii_lower(target.warehouse).contains("secret=")) {
      return fail(ErrorKind::invalid,
                  "destination.database.warehouse: the JDBC URL holds a credential, and "
                  "definitions are not encrypted",
                  "Give only the warehouse's id here, or put the URL in the secret.");
    }
  }
  // These two become part of the staging path, which Databricks reads as a pattern.
  for (const auto& [field, name] :
       {std::pair("dbName", target.table.catalog), {"schema", target.table.schema}}) {
    if (name.find_first_of("*?[]{}\\") == std::string::npos) continue;
    return fail(ErrorKind::invalid,
                fmt("destination.database.{}: files cannot be staged under the name {}", field,
                    in_quotes(name)),
                "Use a name without * ? [ ] { } or a backslash.");
  }
  if (const auto connection = Connection::open(context, target, 0); !connection)
    warnings.push_back(connection.error().describe());
  return {};
}

}  // namespace

Result<std::unique_ptr<pipeline::Destination>> open_destination(
    const pipeline::Context& context, const pipeline::Definition& definition) {
  auto destination =
      WEIR_TRY(definition.databricks() != nullptr ? open_databricks(context, definition)
                                                  : open_object_store(context, definition));
  WEIR_TRY(pipeline::check_columns_settled(context, definition, *destination));
  return destination;
}

std::vector<state::Migrations> destination_migrations() {
  return {table_record_migrations(), sync_record_migrations(),
          pipeline::column_change_migrations()};
}

Result<Warnings> review_definition(const pipeline::Context& context,
                                   const pipeline::Definition& definition) {
  Warnings warnings;
  if (definition.databricks() != nullptr) {
    WEIR_TRY(review_databricks(context, *definition.databricks(), warnings));
    return warnings;
  }
  review_place(context, definition, warnings);
  if (definition.catalog_mode()) WEIR_TRY(review_catalog(context, definition, warnings));
  return warnings;
}

}  // namespace weir::destinations
