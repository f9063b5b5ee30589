#include "databricks/prerequisites.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "databricks/errors.h"

namespace weir::databricks {

Error with_external_access_fix(Error error, const TableName& table, const std::string& location,
                               const std::function<std::string()>& principal) {
  const auto quoted = [](const std::string& name) {
    return fmt("`{}`", replace_all(name, "`", "``"));
  };
  const std::string access =
      "A metastore admin must enable external data access in the metastore's settings.";
  const auto grant = [&] {
    return fmt("The catalog's owner must run: GRANT EXTERNAL USE SCHEMA ON SCHEMA {}.{} TO {};",
               quoted(table.catalog), quoted(table.schema), quoted(principal()));
  };
  using enum ExternalAccessCause;
  switch (external_access_cause(error)) {
    case unknown: break;
    case token_scopes: error.fix = scopes_fix(); break;
    case default_storage:
      error.fix =
          fmt("The schema {}.{} is on the workspace's default storage. Use one created with "
              "MANAGED LOCATION on an external location.",
              table.catalog, table.schema);
      break;
    case no_external_location:
      error.fix = fmt(
          "Create an external location that covers {}, with a storage credential that can read it.",
          location);
      break;
    case no_external_use_schema: error.fix = grant(); break;
    case external_access_disabled: error.fix = access; break;
    case no_select:
      error.fix =
          fmt("{} exists, and the secret's identity may not read it. If this pipeline did not "
              "create it, choose another schema; otherwise grant SELECT and MODIFY on it.",
              table.qualified());
      break;
    case unexplained_refusal: error.fix = fmt("{} {}", access, grant()); break;
  }
  return error;
}

std::string iceberg_path(const WorkspaceAccess& access) {
  const std::string path(
      without_trailing(access.iceberg_path.value_or("/api/2.1/unity-catalog/iceberg-rest"), '/'));
  return path.empty() || path.starts_with('/') ? path : "/" + path;
}

bool has_own_iceberg_path(const WorkspaceAccess& access) {
  return iceberg_path(access) == iceberg_path({});
}

bool is_databricks_host(std::string_view host) {
  constexpr std::array endings = {".databricks.com", ".azuredatabricks.net", ".databricks.us",
                                  ".databricks.azure.us", ".databricks.azure.cn"};
  return std::ranges::any_of(endings, [&](const char* ending) { return host.ends_with(ending); });
}

}  // namespace weir::databricks
