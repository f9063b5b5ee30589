#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_reader.h"
#include "model/table_name.h"

// What Unity Catalog says about its objects. A tag without a value has "".
namespace weir {

/// A view or a metric view is a table. Catalogs and schemas are together called folders.
enum class ObjectKind { catalog, schema, table, volume, function, model };

constexpr std::array<std::string_view, 6> object_kind_names = {"catalog", "schema",   "table",
                                                               "volume",  "function", "model"};

constexpr std::string_view to_string(ObjectKind kind) {
  return object_kind_names.at(static_cast<size_t>(kind));
}

constexpr std::optional<ObjectKind> parse_object_kind(std::string_view name) {
  for (size_t i = 0; i < object_kind_names.size(); ++i) {
    if (object_kind_names.at(i) == name) return static_cast<ObjectKind>(i);
  }
  return std::nullopt;
}

/// "c", "c.s" or "c.s.t", by how many parts are set.
inline std::string full_name(const TableName& name) {
  if (name.schema.empty()) return name.catalog;
  return name.table.empty() ? name.catalog + "." + name.schema : name.qualified();
}

/// A row filter or a column mask.
struct PolicyFunction {
  std::string function;              // "c.s.f"
  std::vector<std::string> columns;  // Those passed to it, besides a masked one.

  bool operator==(const PolicyFunction&) const = default;
};

/// Privileges in their SQL spelling ("USE SCHEMA"), by principal. None is inherited.
using DirectGrants = std::map<std::string, std::set<std::string>>;

/// A table's column, a struct's field or a function's parameter.
struct CatalogColumn {
  std::string name;
  std::string type;  // In Databricks' SQL: "array<struct<sku:string>>".
  bool nullable = true;
  std::optional<std::string> comment;
  std::optional<int64_t> partition_index;
  TextMap tags;
  /// Those of a struct, also where it is an array's element or a map's value.
  std::vector<CatalogColumn> fields;
  std::optional<PolicyFunction> mask;

  bool operator==(const CatalogColumn&) const = default;
};

/// A primary key, or with a parent a foreign key.
struct CatalogKey {
  std::string name;
  std::vector<std::string> columns;
  std::string parent_table;  // "c.s.t"
  std::vector<std::string> parent_columns;

  bool is_foreign() const { return !parent_table.empty(); }
  bool operator==(const CatalogKey&) const = default;
};

/// An object of any kind. What its kind does not have is empty.
struct CatalogObject {
  TableName name;      // A folder leaves the parts below it empty.
  std::string id;      // Outlives a rename. Folders and models have none.
  std::string type;    // "MANAGED", "VIEW", "FOREIGN_CATALOG"; a function's language.
  std::string format;  // Of a table's files.
  std::optional<std::string> comment;
  std::string owner;
  std::string location;
  std::optional<std::string> definition;  // The text of a view or a function.
  TextMap properties;
  TextMap tags;
  std::vector<CatalogColumn> columns;
  std::vector<CatalogKey> keys;  // Ordered by name.
  ObjectKind kind = ObjectKind::table;
  std::string returns;  // A function's type.
  std::optional<PolicyFunction> row_filter;
  std::optional<DirectGrants> grants;  // Unset where they were not read.

  bool operator==(const CatalogObject&) const = default;
};

/// Data flowed from the source to the target. An edge between whole tables has no columns.
struct CatalogEdge {
  std::string source_table;  // "c.s.t"
  std::string source_column;
  std::string target_table;
  std::string target_column;
  int64_t last_seen_ms = 0;

  bool operator==(const CatalogEdge&) const = default;
};

/// A job, pipeline, dashboard, notebook or saved query that reads tables.
struct Consumer {
  std::string type;  // As lineage spells it: "JOB", "DASHBOARD_V3". Empty for a query by hand.
  std::string id;
  std::string name;  // This and the owner are empty where the workspace does not tell.
  std::string owner;
};

/// The reads of a table or column by one consumer on one day.
struct CatalogReads {
  CatalogEdge edge;  // Without a target where nothing was written.
  Consumer consumer;
  std::string user;  // Who read last.
  int64_t count = 0;
};

/// The workspace's groups, and the identity through which they were read.
struct Directory {
  std::string viewer;
  std::set<std::string> viewer_groups;
  std::string metastore_owner;
  /// Direct members, by group. Only a workspace admin is shown any.
  std::map<std::string, std::set<std::string>> members;

  bool operator==(const Directory&) const = default;
};

}  // namespace weir
