#include "databricks/metadata/listing.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "databricks/errors.h"
#include "databricks/metadata/object_info.h"
#include "net/url.h"

namespace weir::databricks::metadata {
namespace {

constexpr const char* catalog_api = "/api/2.1/unity-catalog";
constexpr const char* scim_api = "/api/2.0/preview/scim/v2";

/// "tables/c.s.t"
std::string entity_path(ObjectKind kind, const TableName& name) {
  return fmt("{}s/{}", to_string(kind), percent_encode(full_name(name)));
}

TextMap paged(TextMap query) {
  query.insert({{"max_results", "0"}, {"include_browse", "true"}});
  return query;
}

CatalogObject folder_of(ObjectKind kind, TableName name, const JsonReader& in) {
  return {.name = std::move(name),
          .comment = in["comment"].maybe_text(),
          .owner = in["owner"].text_or(""),
          .location = in["storage_location"].text_or(in["storage_root"].text_or("")),
          .properties = in["properties"].text_map(),
          .kind = kind};
}

/// A refusal of the token or of this machine says nothing of the object, and is an error.
Result<Visibility> visibility_in(const net::Response& response) {
  if (response.ok()) return Visibility::visible;
  const Error error = error_from(response);
  if (is_about_grants(error)) return Visibility::forbidden;
  if (error.kind == ErrorKind::not_found) return Visibility::missing;
  return fail(error);
}

Result<net::Response> get_entity(const Workspace& workspace, ObjectKind kind,
                                 const TableName& name) {
  return workspace.send(
      {.url = fmt("{}/{}?include_browse=true", catalog_api, entity_path(kind, name))});
}

/// Nothing where the workspace refuses or lacks the call.
Result<std::optional<JsonReader>> get_if_offered(const Workspace& workspace,
                                                 const std::string& path) {
  auto answer = workspace.call("GET", path);
  if (answer) return *std::move(answer);
  if (is_not_offered(answer.error())) return std::nullopt;
  return fail(answer.error());
}

Result<std::vector<JsonReader>> scim_resources(const Workspace& workspace, const char* type,
                                               const char* attributes) {
  std::vector<JsonReader> all;
  while (true) {
    const auto page =
        WEIR_TRY(get_if_offered(workspace, fmt("{}/{}?attributes={}&count=10000&startIndex={}",
                                               scim_api, type, attributes, all.size() + 1)));
    if (!page) return all;
    const std::vector<JsonReader> some = (*page)["Resources"].items();
    all.append_range(some);
    if (some.empty() || std::ssize(all) >= (*page)["totalResults"].integer_or(0)) return all;
  }
}

/// A group lists its members by id, and grants name them by address or application id.
Status add_members(const Workspace& workspace, Directory& directory) {
  TextMap names;
  std::map<std::string, std::vector<JsonReader>> members;
  for (const JsonReader& group :
       WEIR_TRY(scim_resources(workspace, "Groups", "id,displayName,members"))) {
    const std::string name = names[group["id"].text_or("")] = group["displayName"].text_or("");
    members[name] = group["members"].items();
  }
  if (std::ranges::all_of(members, [](const auto& group) { return group.second.empty(); }))
    return {};
  for (const JsonReader& user : WEIR_TRY(scim_resources(workspace, "Users", "id,userName")))
    names[user["id"].text_or("")] = user["userName"].text_or("");
  for (const JsonReader& each :
       WEIR_TRY(scim_resources(workspace, "ServicePrincipals", "id,applicationId")))
    names[each["id"].text_or("")] = each["applicationId"].text_or("");
  for (const auto& [group, listed] : members) {
    std::set<std::string>& named = directory.members[group];
    for (const JsonReader& member : listed) {
      const auto name = names.find(member["value"].text_or(""));
      named.insert(name != names.end() ? name->second : member["display"].text_or(""));
    }
  }
  return {};
}

}  // namespace

Result<CatalogList> list_catalogs(const Workspace& workspace) {
  CatalogList list;
  const auto add = [&](const JsonReader& in) {
    list.catalogs.push_back(folder_of(ObjectKind::catalog, {in["name"].text()}, in));
    list.catalogs.back().type = in["catalog_type"].text_or("");
    list.metastore_id = in["metastore_id"].text_or(list.metastore_id);
    return true;
  };
  WEIR_TRY(workspace.list(fmt("{}/catalogs", catalog_api), paged({}), "catalogs", add));
  return list;
}

Result<std::vector<CatalogObject>> list_schemas(const Workspace& workspace,
                                                const std::string& catalog) {
  std::vector<CatalogObject> schemas;
  const auto add = [&](const JsonReader& in) {
    schemas.push_back(folder_of(ObjectKind::schema, {catalog, in["name"].text()}, in));
    return true;
  };
  WEIR_TRY(workspace.list(fmt("{}/schemas", catalog_api), paged({{"catalog_name", catalog}}),
                          "schemas", add));
  return schemas;
}

Status list_objects(const Workspace& workspace, ObjectKind kind, const TableName& schema,
                    Detail detail, const std::function<Status(std::vector<CatalogObject>)>& use) {
  TextMap query = paged({});
  const bool is_one_schema = !schema.schema.empty();
  if (is_one_schema)
    query.insert({{"catalog_name", schema.catalog}, {"schema_name", schema.schema}});
  if (kind == ObjectKind::table && detail == Detail::names)
    query.insert({{"omit_columns", "true"}, {"omit_properties", "true"}});
  while (true) {
    const net::Response response = WEIR_TRY(workspace.send(
        {.url = fmt("{}/{}s?{}", catalog_api, to_string(kind), net::encode_query(query))}));
    if (!response.ok()) return fail(error_from(response));
    ObjectPage page = WEIR_TRY(parse_object_page(kind, response.body));
    for (CatalogObject& object : page.objects) {
      if (is_one_schema) object.name = {schema.catalog, schema.schema, object.name.table};
    }
    WEIR_TRY(use(std::move(page.objects)));
    if (page.next_token.empty()) return {};
    if (std::exchange(query["page_token"], page.next_token) == page.next_token)
      return fail(ErrorKind::unavailable, "Databricks keeps answering with the same page");
  }
}

Result<std::optional<CatalogObject>> get_object(const Workspace& workspace, ObjectKind kind,
                                                const TableName& name) {
  const auto response = WEIR_TRY(get_entity(workspace, kind, name));
  if (WEIR_TRY(visibility_in(response)) != Visibility::visible) return std::nullopt;
  CatalogObject object = WEIR_TRY(parse_object(kind, response.body));
  object.name = name;
  return object;
}

Result<Visibility> visibility_of(const Workspace& workspace, ObjectKind kind,
                                 const TableName& name) {
  return visibility_in(WEIR_TRY(get_entity(workspace, kind, name)));
}

Result<std::optional<TextMap>> read_tags(const Workspace& workspace, ObjectKind kind,
                                         const TableName& name, const std::string& column) {
  const std::string entity = column.empty()
                                 ? entity_path(kind, name)
                                 : "columns/" + percent_encode(name.qualified() + "." + column);
  TextMap tags;
  const Status listed =
      workspace.list(fmt("{}/entity-tag-assignments/{}/tags", catalog_api, entity), {},
                     "tag_assignments", [&](const JsonReader& tag) {
                       tags[tag["tag_key"].text()] = tag["tag_value"].text_or("");
                       return true;
                     });
  if (listed) return tags;
  switch (listed.error().kind) {
    case ErrorKind::not_found:
    case ErrorKind::unsupported: return std::nullopt;
    default: return fail(listed.error());
  }
}

Result<std::optional<DirectGrants>> read_grants(const Workspace& workspace, ObjectKind kind,
                                                const TableName& name) {
  // To this API a model is a function.
  const std::string path = fmt("{}/permissions/{}/{}", catalog_api,
                               to_string(kind == ObjectKind::model ? ObjectKind::function : kind),
                               percent_encode(full_name(name)));
  DirectGrants grants;
  const Status listed = workspace.list(
      path, {{"max_results", "0"}}, "privilege_assignments", [&](const JsonReader& held) {
        for (const std::string& privilege : held["privileges"].texts())
          grants[held["principal"].text()].insert(privilege_in_sql(privilege));
        return true;
      });
  if (listed) return grants;
  if (is_not_offered(listed.error())) return std::nullopt;
  return fail(listed.error());
}

std::string privilege_in_sql(std::string_view privilege) {
  return replace_all(ascii_upper(privilege), "_", " ");
}

Result<Directory> read_directory(const Workspace& workspace) {
  Directory directory;
  if (const auto me = WEIR_TRY(get_if_offered(workspace, fmt("{}/Me", scim_api)))) {
    directory.viewer = (*me)["userName"].text_or("");
    for (const JsonReader& group : (*me)["groups"].items())
      directory.viewer_groups.insert(group["display"].text_or(""));
    WEIR_TRY(add_members(workspace, directory));
  }
  if (const auto summary =
          WEIR_TRY(get_if_offered(workspace, fmt("{}/metastore_summary", catalog_api))))
    directory.metastore_owner = (*summary)["owner"].text_or("");
  return directory;
}

Result<Consumer> describe_consumer(const Workspace& workspace, Consumer consumer) {
  static const TextMap paths = {{"JOB", "/api/2.2/jobs/get?job_id="},
                                {"PIPELINE", "/api/2.0/pipelines/"},
                                {"DASHBOARD_V3", "/api/2.0/lakeview/dashboards/"}};
  const auto path = paths.find(consumer.type);
  if (path == paths.end()) return consumer;
  // Databricks answers 400 for a job that was deleted.
  const auto found = workspace.call("GET", path->second + percent_encode(consumer.id));
  if (!found && !is_not_offered(found.error()) && found.error().kind != ErrorKind::invalid)
    return fail(found.error());
  if (!found) return consumer;
  const JsonReader& in = *found;
  consumer.name =
      in["settings"]["name"].text_or(in["name"].text_or(in["display_name"].text_or("")));
  consumer.owner = in["creator_user_name"].text_or(in["run_as_user_name"].text_or(""));
  // A dashboard names no owner, but lies in someone's folder unless it was moved.
  const std::vector<std::string> folders = split(in["path"].text_or(""), '/');
  if (consumer.owner.empty() && folders.size() > 3 && folders[1] == "Users")
    consumer.owner = folders[2];
  return consumer;
}

}  // namespace weir::databricks::metadata
