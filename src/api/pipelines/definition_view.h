#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_record.h"

namespace weir::api {

/// The members of a definition's JSON that the API's schema names. `pipeline::to_json` writes more.
struct DefinitionView {
  struct ColumnView {
    std::string name, type, comment;
    WEIR_RECORD("Field", name, unless_empty(type), unless_empty(comment));
  };
  struct Properties {
    std::vector<ColumnView> fields;
    WEIR_RECORD("", fields);
  };
  struct Store {
    std::string provider, prefix_key, file_format, write_mode;
    std::string destination_bucket_override, endpoint, credentials_secret;
    std::vector<std::string> key_fields, partition_by;
    bool delete_before_write = false;
    WEIR_RECORD("", provider, prefix_key, file_format, write_mode,
                unless_empty(destination_bucket_override), unless_empty(endpoint),
                unless_empty(credentials_secret), unless_empty(key_fields),
                unless_empty(partition_by), unless_empty(delete_before_write));
  };
  struct Database {
    std::string credentials_secret, db_name, schema, table, warehouse;
    std::vector<std::string> key_fields;
    bool truncate_before_write = false;
    WEIR_RECORD("", credentials_secret, db_name, schema, table, unless_empty(warehouse),
                unless_empty(key_fields), unless_empty(truncate_before_write));
  };
  struct Stamps {
    bool stamp = false;
    std::vector<std::string> fields;
    WEIR_RECORD("", stamp, unless_empty(fields));
  };
  struct Registration {
    bool enabled = false;
    std::string credentials_secret, catalog, schema, catalog_mode;
    WEIR_RECORD("", enabled, unless_empty(credentials_secret), unless_empty(catalog),
                unless_empty(schema), unless_empty(catalog_mode));
  };
  struct From {
    Properties schema_properties;
    WEIR_RECORD("", schema_properties);
  };
  struct To {
    std::optional<Properties> schema_properties;
    std::optional<Store> object_store;
    std::optional<Database> database;
    WEIR_RECORD("", unless_empty(schema_properties), unless_empty(object_store),
                unless_empty(database));
  };

  std::string name, catalog;
  int64_t version = 0;
  std::vector<std::string> tags;
  bool authoritative = false;
  From source;
  To destination;
  Json data_quality, transformation;
  std::optional<Stamps> provenance;
  std::optional<Registration> unity_catalog;
  WEIR_RECORD("Definition", name, version, unless_empty(catalog), unless_empty(tags),
              unless_empty(authoritative), source, destination, unless_empty(data_quality),
              unless_empty(transformation), unless_empty(provenance), unless_empty(unity_catalog));
};

using DefinitionJson = RawJson<DefinitionView>;

}  // namespace weir::api
