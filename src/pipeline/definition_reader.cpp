#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "pipeline/definition_json.h"

namespace weir::pipeline {
namespace {

using Names = std::vector<std::string>;

/// Whether a value asks for anything: exported definitions are full of false flags and empty lists.
bool is_in_use(const JsonReader& in) {
  if (in.is_object())
    return std::ranges::any_of(in.keys(),
                               [&](const std::string& key) { return is_in_use(in[key]); });
  return !std::ranges::contains(Names{"null", "false", "[]", "\"\""}, in.source());
}

/// Allows `known`, and `lacking` as long as they ask for nothing.
void check_fields(const JsonReader& in, Names known, const Names& lacking = {},
                  const std::string& instead = {}) {
  for (const std::string& key : lacking) {
    if (is_in_use(in[key])) {
      in[key].refuse("Weir does not have this feature", "Remove the field. " + instead,
                     ErrorKind::unsupported);
    }
    if (in[key].present() || std::ranges::contains(in.keys(), key)) known.push_back(key);
  }
  for (const char* key : {"onNewColumn", "onMissingColumn"}) {
    if (in[key].present() && !std::ranges::contains(known, key)) {
      in[key].refuse("this field is in the wrong place", "Move it under source.schemaProperties.");
    }
  }
  in.allow_only(known);
}

Names read_column_names(const JsonReader& in) {
  Names names = in.texts();
  for (std::string& name : names) name = unicode_lower(trim(name));
  return names;
}

Columns read_fields(const JsonReader& in, Names* untyped) {
  Columns fields;
  for (const JsonReader& item : in.items()) {
    check_fields(item, {"name", "type", "comment"});
    Column& field = fields.emplace_back(Column{.name = unicode_lower(trim(item["name"].text())),
                                               .comment = item["comment"].text_or("")});
    if (item["type"].present() || untyped == nullptr) {
      field.type = item["type"].accept(parse_column_type(item["type"].text()));
    } else {
      untyped->push_back(field.name);
    }
  }
  return fields;
}

formats::CsvOptions read_csv(const JsonReader& in) {
  check_fields(
      in, {"delimiter", "header", "encoding", "quotes", "skipRows", "decimalMark", "dateOrder"});
  formats::CsvOptions csv{.header = in["header"].boolean_or(true),
                          .quotes = in["quotes"].boolean_or(true),
                          .encoding = in["encoding"].maybe_text(),
                          .skip_rows = in["skipRows"].maybe_integer(),
                          .notation = {read_choice<formats::DecimalMark>(in["decimalMark"]),
                                       read_choice<formats::DateOrder>(in["dateOrder"])}};
  if (in["delimiter"].present())
    csv.delimiter = in["delimiter"].accept(formats::parse_delimiter(in["delimiter"].text()));
  if (csv.encoding) in["encoding"].accept(Decoder::open(*csv.encoding));
  if (csv.skip_rows.value_or(0) < 0)
    in["skipRows"].refuse("cannot be negative", "Give the number of lines above the header.");
  return csv;
}

Source read_source(const JsonReader& in) {
  check_fields(in, {"schemaProperties", "fileAttributes"},
               {"databaseAttributes", "streamAttributes"}, "Weir loads files.");
  const JsonReader files = in["fileAttributes"];
  for (const char* other :
       {"jsonAttributes", "xmlAttributes", "xlsAttributes", "unstructuredAttributes"}) {
    if (files[other].present())
      files[other].refuse("Weir does not load this format",
                          "Use csvAttributes, with CSV or TSV files.", ErrorKind::unsupported);
  }
  check_fields(
      files, {"csvAttributes"},
      {"readOptions", "jsonAttributes", "xmlAttributes", "xlsAttributes", "unstructuredAttributes"},
      "csvAttributes holds the options for reading.");
  const JsonReader schema = in["schemaProperties"];
  check_fields(schema, {"fields", "inferredFields", "allStrings", "dbName", "schemaVersion",
                        "onNewColumn", "onMissingColumn"});
  Source source{
      .inferred = read_column_names(schema["inferredFields"]),
      .schema_version = schema["schemaVersion"].integer_or(1),
      .db_name = schema["dbName"].text_or(""),
      .all_strings = schema["allStrings"].boolean_or(false),
      .on_new_column = read_choice<OnNewColumn>(schema["onNewColumn"]).value_or(OnNewColumn::add),
      .on_missing_column = read_choice<OnMissingColumn>(schema["onMissingColumn"]),
      .csv = read_csv(files["csvAttributes"])};
  source.fields = read_fields(schema["fields"], &source.untyped);
  return source;
}

ObjectStoreTarget read_object_store(const JsonReader& in) {
  check_fields(in, {"provider", "prefixKey", "fileFormat", "writeMode", "keyFields", "partitionBy",
                    "deleteBeforeWrite", "writeToTemporaryLocation", "destinationBucketOverride",
                    "endpoint", "credentialsSecret"});
  return {.provider = read_choice<Provider>(in["provider"]).value_or(Provider::built_in),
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
                "authoritative", "version", "createdByKeyLabel"},
               {"dataQuality", "transformation", "preprocessor", "protection"},
               "Prepare the rows before they are loaded.");
  Definition definition{.name = in["name"].text(),
                        .version = in["version"].integer_or(0),
                        .catalog = in["catalog"].text_or(""),
                        .authoritative = in["authoritative"].maybe_boolean(),
                        .source = read_source(in["source"])};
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
