#include "mirror/export/openmetadata.h"

#include <algorithm>

#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "mirror/store/diff.h"

namespace weir::mirror::openmetadata {
namespace {

/// For a type in Databricks' SQL, by its first word.
std::string data_type(std::string_view type) {
  static const TextMap renamed = {{"BYTE", "TINYINT"},
                                  {"SHORT", "SMALLINT"},
                                  {"INTEGER", "INT"},
                                  {"LONG", "BIGINT"},
                                  {"VOID", "NULL"},
                                  {"TIMESTAMP", "TIMESTAMPZ"},
                                  {"TIMESTAMP_NTZ", "TIMESTAMP"}};
  constexpr std::string_view same =
      " BOOLEAN TINYINT SMALLINT INT BIGINT FLOAT DOUBLE DECIMAL STRING CHAR VARCHAR BINARY DATE "
      "TIME "
      "INTERVAL ARRAY MAP STRUCT VARIANT GEOGRAPHY GEOMETRY ";
  const std::string word = ascii_upper(type.substr(0, type.find_first_of("(<> ")));
  if (const auto found = renamed.find(word); found != renamed.end()) return found->second;
  return same.contains(" " + word + " ") ? word : "UNKNOWN";
}

/// The numbers in "decimal(10,2)".
std::vector<int64_t> type_arguments(std::string_view type) {
  std::vector<int64_t> numbers;
  if (!type.ends_with(')')) return numbers;
  type.remove_suffix(1);
  for (const std::string& text : split(type.substr(type.find('(') + 1), ','))
    numbers.push_back(parse_integer(trim(text)).value_or(1));
  return numbers;
}

Json described(const std::string& name, const std::optional<std::string>& comment,
               const TextMap& tags) {
  Json json = {{"name", entity_name(name)}};
  if (json["name"] != name) json["displayName"] = name;
  put_unless_empty(json, "description", comment.value_or(""));
  for (const auto& [key, value] : tags) {
    const auto [classification, tag] = classification_and_tag(key, value);
    json["tags"].push_back({{"tagFQN", qualified_name({classification, tag})},
                            {"source", "Classification"},
                            {"labelType", "Automated"},
                            {"state", "Confirmed"}});
  }
  return json;
}

Json column_entities(const std::vector<CatalogColumn>& columns) {
  Json entities = Json::array();
  for (const CatalogColumn& column : columns) {
    Json json = described(column.name, column.comment, column.tags);
    const std::string type = data_type(column.type);
    const std::vector<int64_t> arguments = type_arguments(column.type);
    json["dataType"] = type;
    json["dataTypeDisplay"] = column.type;
    // The server wants a length for these, even where Databricks has none.
    if (type == "CHAR" || type == "VARCHAR" || type == "BINARY")
      json["dataLength"] = arguments.empty() ? 1 : arguments.front();
    if (type == "DECIMAL" && !arguments.empty()) {
      json["precision"] = arguments.front();
      json["scale"] = arguments.size() > 1 ? arguments[1] : 0;
    }
    if (type == "ARRAY")
      json["arrayDataType"] = data_type(column.type.substr(column.type.find('<') + 1));
    if (type == "STRUCT" || !column.fields.empty())
      json["children"] = column_entities(column.fields);
    json["constraint"] = column.nullable ? "NULL" : "NOT_NULL";
    json["ordinalPosition"] = entities.size() + 1;
    entities.push_back(std::move(json));
  }
  return entities;
}

std::string table_type(const CatalogObject& table) {
  if (table.type == "MATERIALIZED_VIEW") return "MaterializedView";
  if (table.type.ends_with("VIEW")) return "View";
  if (table.type == "STREAMING_TABLE") return "Stream";
  if (table.type == "FOREIGN") return "Foreign";
  if (table.type.starts_with("EXTERNAL")) return "External";
  return table.format == "ICEBERG" ? "Iceberg" : "Regular";
}

Json constraint_entity(const std::string& service, const CatalogKey& key) {
  Json json = {{"constraintType", key.is_foreign() ? "FOREIGN_KEY" : "PRIMARY_KEY"},
               {"columns", json_array(key.columns, entity_name)}};
  for (const std::string& column : key.parent_columns) {
    std::vector<std::string> parts = split(key.parent_table, '.');
    parts.insert(parts.begin(), service);
    parts.push_back(column);
    json["referredColumns"].push_back(qualified_name(parts));
  }
  return json;
}

}  // namespace

std::string entity_name(std::string_view name) {
  constexpr size_t longest = 256;
  constexpr size_t hash_digits = 8;
  std::string text = replace_all(name, "::", "__reserved__colon__");
  text = replace_all(text, "\"", "__reserved__quote__");
  text = replace_all(text, ">", "__reserved__arrow__");
  const auto is_control = [](unsigned char c) { return c < 0x20; };
  if (count_code_points(text) <= longest && std::ranges::none_of(text, is_control)) return text;
  // The hash keeps apart two names that differ only in what is lost here.
  std::ranges::replace_if(text, is_control, ' ');
  return fmt("{}~{}", first_code_points(text, longest - hash_digits - 1),
             sha256(name).substr(0, hash_digits));
}

std::string qualified_name(const std::vector<std::string>& parts) {
  std::vector<std::string> names;
  for (const std::string& part : parts) {
    const std::string name = entity_name(part);
    names.push_back(name.contains('.') ? fmt("\"{}\"", name) : name);
  }
  return join(names, ".");
}

std::pair<std::string, std::string> classification_and_tag(const std::string& key,
                                                           const std::string& value) {
  if (value.empty()) return {"UNITY_CATALOG_TAGS", key};
  return {key, value};
}

Json service_request(const std::string& service) {
  return {{"name", entity_name(service)}, {"serviceType", "UnityCatalog"}};
}

Json folder_request(const std::string& service, const CatalogObject& folder) {
  const auto& [catalog, schema, none] = folder.name;
  Json json = described(schema.empty() ? catalog : schema, folder.comment, folder.tags);
  if (schema.empty()) json["service"] = qualified_name({service});
  if (!schema.empty()) json["database"] = qualified_name({service, catalog});
  return json;
}

Json table_request(const std::string& service, const CatalogObject& table) {
  Json json = described(table.name.table, table.comment, without_run_stamps(table.tags));
  json["databaseSchema"] = qualified_name({service, table.name.catalog, table.name.schema});
  json["tableType"] = table_type(table);
  put_unless_empty(json, "locationPath", table.location);
  put_if_set(json, "schemaDefinition", table.definition);
  json["columns"] = column_entities(table.columns);
  for (const CatalogKey& key : table.keys)
    json["tableConstraints"].push_back(constraint_entity(service, key));
  std::map<int64_t, std::string> partitions;
  for (const CatalogColumn& column : table.columns) {
    if (column.partition_index) partitions[*column.partition_index] = entity_name(column.name);
  }
  for (const auto& [index, name] : partitions) {
    json["tablePartition"]["columns"].push_back(
        {{"columnName", name}, {"intervalType", "COLUMN-VALUE"}});
  }
  return json;
}

}  // namespace weir::mirror::openmetadata
