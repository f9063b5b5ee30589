#include "databricks/catalog.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "databricks/column_types.h"
#include "databricks/errors.h"
#include "databricks/metadata/object_info.h"

namespace weir::databricks {
namespace {

constexpr const char* base = "/api/2.1/unity-catalog";

std::string path_of(const Securable& securable) {
  return fmt("{}/{}s/{}", base, ascii_lower(securable.kind),
             percent_encode(join(securable.name, ".")));
}

bool is_in_key(const JsonReader& table, const char* kind, const std::string& column) {
  return std::ranges::any_of(table["table_constraints"].items(), [&](const JsonReader& key) {
    return std::ranges::contains(key[kind]["child_columns"].texts(), unicode_lower(column),
                                 [](const std::string& each) { return unicode_lower(each); });
  });
}

}  // namespace

const ColumnInfo* TableInfo::column(std::string_view name) const {
  const auto found = std::ranges::find_if(columns, [&](const ColumnInfo& column) {
    return column.name == name ||
           (column.name.size() == name.size() && unicode_lower(column.name) == unicode_lower(name));
  });
  return found == columns.end() ? nullptr : &*found;
}

Result<std::optional<TableInfo>> find_table(const Workspace& workspace, const TableName& name) {
  const auto in =
      WEIR_TRY(workspace.find(path_of({"TABLE", {name.catalog, name.schema, name.table}})));
  if (!in) return std::nullopt;
  TableInfo table{(*in)["table_id"].text_or(""), (*in)["comment"].text_or(""),
                  (*in)["properties"].text_map(), (*in)["created_by"].text_or("")};
  for (const JsonReader& column : (*in)["columns"].items()) {
    const std::string label = column["name"].text();
    std::string type = column["type_text"].text_or("");
    const std::string json = type.contains("struct<") ? column["type_json"].text_or("") : "";
    if (is_cut_short(type)) type = nested_type_in(json, /*quotes_names=*/false).value_or(type);
    table.columns.push_back({label, type, column["comment"].text_or(""),
                             parse_type(nested_type_in(json, /*quotes_names=*/true).value_or(type)),
                             column["nullable"].boolean_or(true),
                             is_in_key(*in, "primary_key_constraint", label),
                             is_in_key(*in, "foreign_key_constraint", label)});
  }
  return WEIR_TRY(in->finish(std::move(table)));
}

Result<std::optional<SecurableInfo>> find_securable(const Workspace& workspace,
                                                    const Securable& securable) {
  const auto in = WEIR_TRY(workspace.find(path_of(securable)));
  if (!in) return std::nullopt;
  return SecurableInfo{(*in)["owner"].text_or(""), (*in)["storage_root"].text_or("")};
}

Result<std::set<std::string>> effective_privileges(const Workspace& workspace,
                                                   const Securable& securable,
                                                   const std::string& principal) {
  std::set<std::string> privileges;
  const std::string path = fmt("{}/effective-permissions/{}/{}", base, ascii_lower(securable.kind),
                               percent_encode(join(securable.name, ".")));
  WEIR_TRY(workspace.list(path, {{"principal", principal}, {"max_results", "0"}},
                          "privilege_assignments", [&](const JsonReader& assignment) {
                            for (const JsonReader& item : assignment["privileges"].items())
                              privileges.insert(
                                  replace_all(item["privilege"].text_or(""), "_", " "));
                            return true;
                          }));
  return privileges;
}

Result<MetastoreInfo> metastore(const Workspace& workspace) {
  const JsonReader in = WEIR_TRY(workspace.call("GET", fmt("{}/metastore_summary", base)));
  return in.finish(MetastoreInfo{in["metastore_id"].text(), in["owner"].text_or(""),
                                 in["external_access_enabled"].boolean_or(false),
                                 in["storage_root"].text_or("")});
}

Result<std::optional<bool>> is_under_external_location(const Workspace& workspace,
                                                       const std::string& location) {
  std::optional<bool> covered;
  WEIR_TRY(workspace.list(
      fmt("{}/external-locations", base), {{"max_results", "0"}}, "external_locations",
      [&](const JsonReader& item) {
        covered =
            (location + "/").starts_with(fmt("{}/", without_trailing(item["url"].text(), '/')));
        return !*covered;
      }));
  return covered;
}

bool is_default_storage(const Workspace& workspace, const std::string& location) {
  if (location.empty() || location.contains("://dbstorage-")) return true;
  // On other clouds only this external location tells, where the identity may see it.
  const auto own =
      workspace.find(fmt("{}/external-locations/__databricks_managed_storage_location", base))
          .value_or(std::nullopt);
  const std::string url = own ? (*own)["url"].text_or("") : "";
  return !url.empty() && (location + "/").starts_with(fmt("{}/", without_trailing(url, '/')));
}

std::vector<Error> missing_scopes(const Workspace& workspace) {
  std::vector<Error> refusals;
  for (const char* path :
       {"/api/2.1/unity-catalog/catalogs?max_results=1", "/api/2.0/fs/directories/Volumes/a/b/c",
        "/api/2.0/sql/history/queries?max_results=1"}) {
    const auto answer = workspace.call("GET", path);
    if (!answer && lacks_scope(answer.error())) refusals.push_back(answer.error());
  }
  return refusals;
}

Result<std::string> warehouse_state(const Workspace& workspace, const std::string& id) {
  return WEIR_TRY(workspace.call("GET", "/api/2.0/sql/warehouses/" + percent_encode(id)))["state"]
      .text_or("UNKNOWN");
}

}  // namespace weir::databricks
