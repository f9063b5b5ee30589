#include "destinations/databricks/connection.h"

#include "access/secret_fields.h"
#include "base/text.h"

namespace weir::destinations {
namespace {

Result<WorkspaceAccess> access_of(const pipeline::Context& context, const std::string& secret) {
  WorkspaceAccess access = WEIR_TRY(context.secrets().workspace(secret));
  if (access.oauth || !access.token.empty() || !access.sign_ins.empty()) return access;
  return fail(
      ErrorKind::invalid, fmt("secret {} has no credentials", secret),
      fmt("Add them with `weir secret set {} clientId=… clientSecret=@-`, or token=@-.", secret));
}

}  // namespace

Result<databricks::Workspace> open_workspace(const pipeline::Context& context,
                                             const std::string& secret,
                                             const std::string& warehouse) {
  return databricks::Workspace(
      access::with_warehouse(WEIR_TRY(access_of(context, secret)), warehouse),
      context.settings.retry_seconds, context.cancellation);
}

Result<Connection> Connection::open(const pipeline::Context& context,
                                    const DatabricksTarget& target, int64_t timeout_seconds) {
  WorkspaceAccess access = WEIR_TRY(access_of(context, target.credentials_secret));
  if (!target.warehouse.empty()) access = access::with_warehouse(access, target.warehouse);
  if (access.warehouse.empty()) {
    return fail(ErrorKind::invalid, "no SQL warehouse is named",
                fmt("Set destination.database.warehouse, or run `weir secret set {} warehouse=ID`.",
                    target.credentials_secret));
  }
  const std::string id = WEIR_TRY(databricks::warehouse_id(access.warehouse));
  const databricks::Workspace workspace(access, context.settings.retry_seconds,
                                        context.cancellation);
  return Connection{workspace, {workspace, id, timeout_seconds}};
}

TableName staging_volume(const TableName& table, const std::string& marker) {
  return {table.catalog, table.schema, marker + "_staging"};
}

bool wants_unity_catalog(const pipeline::Definition& definition, const Settings& settings) {
  return definition.unity_catalog ? definition.unity_catalog->enabled
                                  : settings.unity_catalog_default;
}

}  // namespace weir::destinations
