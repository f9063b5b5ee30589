#include "base/text.h"
#include "base/unicode.h"
#include "pipeline/codec/fields.h"
#include "pipeline/definition_json.h"
#include "storage/stores.h"

namespace weir::pipeline {
namespace {

std::string read_provider(const JsonReader& in) {
  std::vector<std::string> names = storage::providers();
  names.insert(names.begin(), built_in_provider);
  const size_t chosen = in.present() ? in.choice(names) : 0;
  return chosen == 0 ? "" : names[chosen];
}

ObjectStoreTarget read_object_store(const JsonReader& in) {
  check_fields(in, {"provider", "prefixKey", "fileFormat", "writeMode", "keyFields", "partitionBy",
                    "deleteBeforeWrite", "writeToTemporaryLocation", "destinationBucketOverride",
                    "endpoint", "credentialsSecret"});
  return {.provider = read_provider(in["provider"]),
          .bucket = in["destinationBucketOverride"].text_or(""),
          .prefix = std::string(without_trailing(in["prefixKey"].text(), '/')),
          .endpoint = in["endpoint"].text_or(""),
          .secret = in["credentialsSecret"].text_or(""),
          .format = read_choice<FileFormat>(in["fileFormat"]).value_or(FileFormat::parquet),
          .mode = read_choice<WriteMode>(in["writeMode"]).value_or(WriteMode::append),
          .keys = read_column_names(in["keyFields"]),
          .partition_by = read_partition_by(in["partitionBy"]),
          .delete_before_write = in["deleteBeforeWrite"].boolean_or(false),
          .write_to_temporary_location = in["writeToTemporaryLocation"].boolean_or(false)};
}

DatabricksTarget read_database(const JsonReader& in) {
  check_fields(in,
               {"useDatabricks", "dbName", "schema", "table", "credentialsSecret", "warehouse",
                "keyFields", "truncateBeforeWrite", "manageTableManually", "useTransaction"},
               {"usePostgres", "useSnowflake", "useMongoDB", "useSqlServer", "useMSSQL"},
               "The only database is Databricks.");
  if (!in["useDatabricks"].boolean_or(false))
    in["useDatabricks"].refuse("must be true", "Add useDatabricks: true.");
  return {.table = {in["dbName"].text(), in["schema"].text(), in["table"].text()},
          .secret = in["credentialsSecret"].text(),
          .warehouse = in["warehouse"].text_or(""),
          .keys = read_column_names(in["keyFields"]),
          .truncate_before_write = in["truncateBeforeWrite"].boolean_or(false),
          .manage_table_manually = in["manageTableManually"].boolean_or(false)};
}

void read_destination(const JsonReader& in, Definition& definition) {
  check_fields(in, {"objectStore", "database", "schemaProperties"},
               {"kafka", "activeMQ", "restEndpoint", "scratch", "qdrant", "weaviate", "milvus",
                "chroma", "pgvector"},
               "Use objectStore or database.");
  check_fields(in["schemaProperties"], {"fields", "dbName", "schemaVersion"});
  definition.destination_fields = read_fields(in["schemaProperties"]["fields"], nullptr);
  if (in["objectStore"].present() && in["database"].present()) {
    in.refuse("a pipeline has one destination", "Make a second pipeline for the other one.",
              ErrorKind::unsupported);
  } else if (in["database"].present()) {
    definition.target = read_database(in["database"]);
  } else if (in["objectStore"].present()) {
    definition.target = read_object_store(in["objectStore"]);
  } else {
    in.refuse("needs objectStore or database",
              "For example: destination: {objectStore: {prefixKey: orders, fileFormat: iceberg}}");
  }
}

UnityCatalog read_unity_catalog(const JsonReader& in) {
  check_fields(in, {"enabled", "comments", "tags", "properties", "lineage", "register",
                    "credentialsSecret", "catalog", "schema", "catalogMode"});
  if (!in["enabled"].present() && !in.keys().empty()) {
    in["enabled"].refuse("is missing, so the other settings here would do nothing",
                         "Add enabled: true, or enabled: false to keep them switched off.");
  }
  return {.enabled = in["enabled"].boolean_or(false),
          .comments = in["comments"].boolean_or(true),
          .tags = in["tags"].boolean_or(true),
          .properties = in["properties"].boolean_or(true),
          .lineage = in["lineage"].boolean_or(true),
          .register_table = in["register"].boolean_or(true),
          .secret = in["credentialsSecret"].text_or(""),
          .catalog = in["catalog"].text_or(""),
          .schema = in["schema"].text_or(""),
          .mode = read_choice<CatalogMode>(in["catalogMode"])};
}

}  // namespace

std::vector<PartitionBy> read_partition_by(const JsonReader& in) {
  std::vector<PartitionBy> partitions;
  for (const JsonReader& item : in.items())
    partitions.push_back(item.accept(parse_partition_by(unicode_lower(item.text()))));
  return partitions;
}

Result<Definition> read_definition(const JsonReader& in) {
  if (!in.is_object()) {
    return fail(ErrorKind::invalid, "a definition is one object, with a name and a destination",
                "docs/pipelines.md has examples.");
  }
  check_fields(in,
               {"name", "source", "destination", "catalog", "tags", "provenance", "unityCatalog",
                "authoritative", "version", "createdByKeyLabel", "dataQuality", "transformation",
                "warnings"},
               {"preprocessor", "protection"}, "Use transformation.sql or transformation.command.");
  Definition definition{.name = in["name"].text(),
                        .version = in["version"].integer_or(0),
                        .catalog = in["catalog"].text_or(""),
                        .authoritative = in["authoritative"].maybe_boolean(),
                        .source = read_source(in["source"]),
                        .quality_rules = read_quality_rules(in["dataQuality"]),
                        .transformation = read_transformation(in["transformation"])};
  if (in["tags"].present()) definition.tags = in["tags"].texts();
  if (const JsonReader provenance = in["provenance"]; provenance.present()) {
    check_fields(provenance, {"stamp", "fields"});
    definition.provenance = {provenance["stamp"].boolean_or(false), provenance["fields"].texts()};
  }
  read_destination(in["destination"], definition);
  if (in["unityCatalog"].present())
    definition.unity_catalog = read_unity_catalog(in["unityCatalog"]);
  return in.finish(std::move(definition));
}

Result<Definition> parse_definition(std::string_view text) {
  return read_definition(WEIR_TRY(JsonReader::parse(text)));
}

}  // namespace weir::pipeline
