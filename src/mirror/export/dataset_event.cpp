#include "mirror/export/dataset_event.h"

#include <algorithm>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/version.h"

namespace weir::mirror {
namespace {

std::string event_producer() { return "pkg:generic/weir@" + version(); }

Json facet(std::string_view name, std::string_view schema_version, const Json& fields) {
  const std::string type = fmt("{}DatasetFacet", name);
  Json json = {{"_producer", event_producer()},
               {"_schemaURL", fmt("https://openlineage.io/spec/facets/{}/{}.json#/$defs/{}",
                                  schema_version, type, type)}};
  json.update(fields);
  return json;
}

std::string dataset_type(const CatalogObject& object) {
  if (object.kind == ObjectKind::volume) return "FILE";
  return object.type.ends_with("VIEW") ? "VIEW" : ascii_upper(to_string(object.kind));
}

Json schema_fields(const std::vector<CatalogColumn>& columns) {
  Json fields = Json::array();
  for (const CatalogColumn& column : columns) {
    Json field = {
        {"name", column.name}, {"type", column.type}, {"ordinal_position", fields.size() + 1}};
    put_if_set(field, "description", column.comment);
    put_unless_empty(field, "fields", schema_fields(column.fields));
    fields.push_back(std::move(field));
  }
  return fields;
}

Json tag_fields(const CatalogObject& table) {
  Json tags = Json::array();
  for (const auto& [key, value] : table.tags) tags.push_back({{"key", key}, {"value", value}});
  for (const CatalogColumn& column : table.columns) {
    for (const auto& [key, value] : column.tags)
      tags.push_back({{"key", key}, {"value", value}, {"field", column.name}});
  }
  return tags;
}

Json lineage_fields(const std::string& name_space, const CatalogObject& table,
                    const std::vector<CatalogEdge>& edges) {
  Json fields = Json::object();
  for (const CatalogEdge& edge : edges) {
    const auto column = std::ranges::find_if(table.columns, [&](const CatalogColumn& each) {
      return equal_ignoring_case(each.name, edge.target_column);
    });
    if (column == table.columns.end()) continue;
    fields[column->name]["inputFields"].push_back(
        {{"namespace", name_space}, {"name", edge.source_table}, {"field", edge.source_column}});
  }
  return fields;
}

}  // namespace

Json dataset_event(const std::string& name_space, const CatalogObject& table,
                   const std::vector<CatalogEdge>& column_edges, int64_t time_ms) {
  const std::string format = ascii_lower(table.format);
  Json facets;
  facets["schema"] = facet("Schema", "1-2-0", {{"fields", schema_fields(table.columns)}});
  facets["datasetType"] = facet("DatasetType", "1-0-1",
                                {{"datasetType", dataset_type(table)}, {"subType", table.type}});
  facets["catalog"] = facet("Catalog", "1-1-0",
                            {{"framework", format.empty() ? "unity" : format},
                             {"type", "unity"},
                             {"name", table.name.catalog}});
  if (table.comment)
    facets["documentation"] = facet("Documentation", "1-1-0", {{"description", *table.comment}});
  if (!table.owner.empty()) {
    const Json owner = {{"name", table.owner}};
    facets["ownership"] = facet("Ownership", "1-0-1", {{"owners", Json::array({owner})}});
  }
  if (const Json tags = tag_fields(table); !tags.empty())
    facets["tags"] = facet("Tags", "1-0-0", {{"tags", tags}});
  if (const Json fields = lineage_fields(name_space, table, column_edges); !fields.empty())
    facets["columnLineage"] = facet("ColumnLineage", "1-2-0", {{"fields", fields}});
  return {{"eventTime", iso_instant(time_ms)},
          {"producer", event_producer()},
          {"schemaURL", "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/DatasetEvent"},
          {"dataset",
           {{"namespace", name_space},
            {"name", table.name.qualified()},
            {"facets", std::move(facets)}}}};
}

}  // namespace weir::mirror
