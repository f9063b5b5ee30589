#include <algorithm>

#include "base/json.h"
#include "pipeline/definition_json.h"

namespace weir::pipeline {
namespace {

template <class Enum>
void put_choice(Json& object, const char* key, const std::optional<Enum>& value) {
  if (value) object[key] = spelling(*value);
}

Json fields_to_json(const Columns& fields, const std::vector<std::string>& untyped) {
  return json_array(fields, [&](const Column& field) {
    Json json = {{"name", field.name}};
    if (!std::ranges::contains(untyped, field.name)) json["type"] = to_string(field.type);
    put_unless_empty(json, "comment", field.comment);
    return json;
  });
}

Json encode(const Source& source) {
  Json schema = {{"fields", fields_to_json(source.fields, source.untyped)}};
  put_unless_empty(schema, "inferredFields", source.inferred);
  schema["schemaVersion"] = source.schema_version;
  put_unless_empty(schema, "dbName", source.db_name);
  if (source.all_strings) schema["allStrings"] = true;
  if (source.on_new_column != OnNewColumn::add)
    schema["onNewColumn"] = spelling(source.on_new_column);
  put_choice(schema, "onMissingColumn", source.on_missing_column);

  Json csv = Json::object();
  if (source.csv.delimiter) csv["delimiter"] = std::string(1, *source.csv.delimiter);
  csv["header"] = source.csv.header;
  if (!source.csv.quotes) csv["quotes"] = false;
  put_if_set(csv, "encoding", source.csv.encoding);
  put_if_set(csv, "skipRows", source.csv.skip_rows);
  put_choice(csv, "decimalMark", source.csv.notation.decimal_mark);
  put_choice(csv, "dateOrder", source.csv.notation.date_order);
  return {{"schemaProperties", schema}, {"fileAttributes", {{"csvAttributes", csv}}}};
}

Json encode(const ObjectStoreTarget& target) {
  Json json = {{"provider", spelling(target.provider)},
               {"prefixKey", target.prefix},
               {"fileFormat", spelling(target.format)},
               {"writeMode", spelling(target.mode)}};
  put_unless_empty(json, "destinationBucketOverride", target.bucket);
  put_unless_empty(json, "endpoint", target.endpoint);
  put_unless_empty(json, "credentialsSecret", target.secret);
  put_unless_empty(json, "keyFields", target.keys);
  put_unless_empty(json, "partitionBy",
                   json_array(target.partition_by,
                              [](const PartitionBy& partition) { return to_string(partition); }));
  if (target.delete_before_write) json["deleteBeforeWrite"] = true;
  if (target.write_to_temporary_location) json["writeToTemporaryLocation"] = true;
  return {{"objectStore", json}};
}

Json encode(const DatabricksTarget& target) {
  Json json = {{"useDatabricks", true},
               {"credentialsSecret", target.secret},
               {"dbName", target.table.catalog},
               {"schema", target.table.schema},
               {"table", target.table.table}};
  put_unless_empty(json, "warehouse", target.warehouse);
  put_unless_empty(json, "keyFields", target.keys);
  if (target.truncate_before_write) json["truncateBeforeWrite"] = true;
  if (target.manage_table_manually) json["manageTableManually"] = true;
  return {{"database", json}};
}

Json encode(const UnityCatalog& block) {
  Json json = {{"enabled", block.enabled}};
  for (const auto& [key, on] : {std::pair("comments", block.comments),
                                {"tags", block.tags},
                                {"properties", block.properties},
                                {"lineage", block.lineage},
                                {"register", block.register_table}}) {
    if (!on) json[key] = false;
  }
  put_unless_empty(json, "credentialsSecret", block.secret);
  put_unless_empty(json, "catalog", block.catalog);
  put_unless_empty(json, "schema", block.schema);
  put_choice(json, "catalogMode", block.mode);
  return json;
}

}  // namespace

Json to_json(const Definition& definition) {
  Json json = {{"name", definition.name}, {"version", definition.version}};
  put_unless_empty(json, "catalog", definition.catalog);
  put_if_set(json, "tags", definition.tags);
  put_if_set(json, "authoritative", definition.authoritative);
  json["source"] = encode(definition.source);
  json["destination"] =
      std::visit([](const auto& target) { return encode(target); }, definition.target);
  if (!definition.destination_fields.empty()) {
    json["destination"]["schemaProperties"] = {
        {"fields", fields_to_json(definition.destination_fields, {})}};
  }
  if (definition.provenance) {
    json["provenance"] = {{"stamp", definition.provenance->stamp}};
    put_unless_empty(json["provenance"], "fields", definition.provenance->fields);
  }
  if (definition.unity_catalog) json["unityCatalog"] = encode(*definition.unity_catalog);
  return json;
}

std::string serialize(const Definition& definition) { return to_text(to_json(definition)); }

}  // namespace weir::pipeline
