#include "mirror/export/datahub.h"

#include <map>
#include <set>

#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"
#include "mirror/store/diff.h"
#include "mirror/store/view_text.h"

namespace weir::mirror::datahub {
namespace {

constexpr const char* platform = "urn:li:dataPlatform:databricks";

/// Commas and parentheses give a URN its structure.
std::string urn_part(std::string_view name) {
  return replace_all(replace_all(replace_all(name, ",", "%2C"), "(", "%28"), ")", "%29");
}

std::string dataset_urn(const std::string& name) {
  return fmt("urn:li:dataset:({},{},PROD)", platform, urn_part(name));
}

std::string field_urn(const std::string& table, const std::string& column) {
  return fmt("urn:li:schemaField:({},{})", dataset_urn(table), urn_part(column));
}

std::string container_urn(const TableName& folder) {
  return "urn:li:container:" + sha256("databricks " + full_name(folder)).substr(0, 32);
}

/// A volume or a function may have a table's name, so theirs says its kind.
std::pair<const char*, std::string> entity_of(const CatalogObject& object) {
  const std::string name = full_name(object.name);
  if (object.kind < ObjectKind::table) return {"container", container_urn(object.name)};
  if (object.kind == ObjectKind::model)
    return {"mlModelGroup", fmt("urn:li:mlModelGroup:({},{},PROD)", platform, urn_part(name))};
  return {"dataset", dataset_urn(object.kind == ObjectKind::table
                                     ? name
                                     : fmt("{}/{}", to_string(object.kind), name))};
}

std::string sub_type(const CatalogObject& object) {
  if (object.type == "METRIC_VIEW") return "Metric View";
  if (object.type.ends_with("VIEW")) return "View";
  const std::string_view kind = to_string(object.kind);
  return ascii_upper(kind.substr(0, 1)).append(kind.substr(1));
}

Json global_tags(const TextMap& tags) {
  return {{"tags", json_array(tags, [](const auto& tag) {
             const auto& [key, value] = tag;
             return Json{
                 {"tag", "urn:li:tag:" + urn_part(value.empty() ? key : key + ":" + value)}};
           })}};
}

/// For a type in Databricks' SQL, by its first word.
std::string field_type(std::string_view type) {
  static const TextMap types = {
      {"boolean", "Boolean"}, {"tinyint", "Number"}, {"smallint", "Number"},
      {"int", "Number"},      {"bigint", "Number"},  {"float", "Number"},
      {"double", "Number"},   {"decimal", "Number"}, {"string", "String"},
      {"char", "String"},     {"varchar", "String"}, {"binary", "Bytes"},
      {"date", "Date"},       {"timestamp", "Time"}, {"timestamp_ntz", "Time"},
      {"time", "Time"},       {"interval", "Time"},  {"array", "Array"},
      {"map", "Map"},         {"struct", "Record"},  {"variant", "Record"}};
  const auto found = types.find(ascii_lower(type.substr(0, type.find_first_of("(< "))));
  return fmt("com.linkedin.schema.{}Type", found == types.end() ? "Null" : found->second);
}

void add_fields(const std::vector<CatalogColumn>& columns, const std::string& prefix,
                Json& fields) {
  for (const CatalogColumn& column : columns) {
    Json field = {{"fieldPath", prefix + column.name},
                  {"nativeDataType", column.type},
                  {"nullable", column.nullable}};
    field["type"]["type"][field_type(column.type)] = Json::object();
    put_if_set(field, "description", column.comment);
    if (column.partition_index) field["isPartitioningKey"] = true;
    if (!column.tags.empty()) field["globalTags"] = global_tags(column.tags);
    fields.push_back(std::move(field));
    add_fields(column.fields, fmt("{}{}.", prefix, column.name), fields);
  }
}

Json schema_metadata(const CatalogObject& object) {
  const std::string name = object.name.qualified();
  Json json = {{"schemaName", name},
               {"platform", platform},
               {"version", 0},
               {"hash", ""},
               {"fields", Json::array()}};
  json["platformSchema"]["com.linkedin.schema.OtherSchema"]["rawSchema"] = "";
  add_fields(object.columns, "", json["fields"]);
  const auto urns = [](const std::string& table, const std::vector<std::string>& columns) {
    return json_array(columns, [&](const std::string& column) { return field_urn(table, column); });
  };
  for (const CatalogKey& key : object.keys) {
    if (!key.is_foreign()) {
      json["primaryKeys"] = key.columns;
      continue;
    }
    json["foreignKeys"].push_back({{"name", key.name},
                                   {"sourceFields", urns(name, key.columns)},
                                   {"foreignDataset", dataset_urn(key.parent_table)},
                                   {"foreignFields", urns(key.parent_table, key.parent_columns)}});
  }
  return json;
}

/// Null where there is none.
Json upstream_lineage(const CatalogObject& table, const std::vector<CatalogEdge>& edges) {
  TextMap sources;
  std::map<std::string, Json> by_column;
  for (const CatalogEdge& edge : edges) {
    sources[edge.source_table] = "TRANSFORMED";
    if (!edge.target_column.empty())
      by_column[edge.target_column].push_back(field_urn(edge.source_table, edge.source_column));
  }
  for (const std::string& source : tables_read_by(table)) sources[source] = "VIEW";
  Json json;
  for (const auto& [source, type] : sources)
    json["upstreams"].push_back({{"dataset", dataset_urn(source)}, {"type", type}});
  for (const auto& [column, upstreams] : by_column) {
    json["fineGrainedLineages"].push_back(
        {{"upstreamType", "FIELD_SET"},
         {"upstreams", upstreams},
         {"downstreamType", "FIELD"},
         {"downstreams", Json::array({field_urn(table.name.qualified(), column)})}});
  }
  return json;
}

Json properties_of(const CatalogObject& object) {
  const std::string name = full_name(object.name);
  TextMap custom = object.properties;
  if (!object.location.empty()) custom["storage_location"] = object.location;
  if (!object.returns.empty()) custom["returns"] = object.returns;
  if (object.row_filter) custom["row_filter"] = object.row_filter->function;
  for (const CatalogColumn& column : object.columns) {
    if (column.mask) custom["mask." + column.name] = column.mask->function;
  }
  Json json = {{"customProperties", custom}};
  put_if_set(json, "description", object.comment);
  if (object.kind == ObjectKind::model) return json;
  json["name"] = name.substr(name.rfind('.') + 1);
  json["qualifiedName"] = name;
  return json;
}

}  // namespace

std::vector<Json> proposals(const CatalogObject& object, const std::vector<CatalogEdge>& edges) {
  const std::pair<const char*, std::string> entity = entity_of(object);
  std::vector<Json> all;
  const auto add = [&](const std::string& name, Json aspect) {
    if (aspect.is_null()) return;
    Json& proposal = all.emplace_back(Json{{"entityType", entity.first},
                                           {"entityUrn", entity.second},
                                           {"changeType", "UPSERT"},
                                           {"aspectName", name}});
    proposal["aspect"]["json"] = std::move(aspect);
  };
  add(fmt("{}Properties", entity.first), properties_of(object));
  add("status", {{"removed", false}});
  add("dataPlatformInstance", {{"platform", platform}});
  add("globalTags", global_tags(without_run_stamps(object.tags)));
  if (!object.owner.empty()) {
    const Json owner = {
        {"owner", fmt("urn:li:{}:{}", object.owner.contains('@') ? "corpuser" : "corpGroup",
                      urn_part(object.owner))},
        {"type", "TECHNICAL_OWNER"}};
    add("ownership", {{"owners", Json::array({owner})}});
  }
  if (object.kind == ObjectKind::model) return all;
  add("subTypes", {{"typeNames", Json::array({sub_type(object)})}});
  if (object.kind != ObjectKind::catalog) {
    const std::string schema = object.kind == ObjectKind::schema ? "" : object.name.schema;
    add("container", {{"container", container_urn({object.name.catalog, schema})}});
  }
  if (!object.columns.empty()) add("schemaMetadata", schema_metadata(object));
  if (object.definition) {
    const std::string language = object.kind == ObjectKind::function ? object.type : "SQL";
    add("viewProperties", {{"materialized", object.type == "MATERIALIZED_VIEW"},
                           {"viewLogic", *object.definition},
                           {"viewLanguage", object.type == "METRIC_VIEW" ? "YAML" : language}});
  }
  add("upstreamLineage", upstream_lineage(object, edges));
  return all;
}

}  // namespace weir::mirror::datahub
