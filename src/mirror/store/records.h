#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_record.h"
#include "base/result.h"
#include "model/catalog_objects.h"

// Mirrored objects as exports and replies show them, and as the state database keeps them.
namespace weir::mirror {

/// In the order of `ObjectKind`.
constexpr std::string_view object_kind_choices = "catalog|schema|table|volume|function|model";

struct PolicyRecord : PolicyFunction {
  WEIR_RECORD("PolicyFunction", function, columns);
};

struct ColumnRecord {
  std::string name, type;
  bool nullable = true;
  std::optional<std::string> comment;
  TextMap tags;
  std::optional<int64_t> partition_index;
  std::vector<ColumnRecord> fields;
  std::optional<PolicyRecord> mask;
  WEIR_RECORD("MirroredColumn", name, type, nullable, comment, tags, unless_empty(partition_index),
              unless_empty(fields), unless_empty(mask));
};

struct KeyRecord {
  std::string name, type;
  std::vector<std::string> columns;
  std::string parent_table;
  std::vector<std::string> parent_columns;
  WEIR_RECORD("TableKey", name, one_of(type, "PRIMARY KEY|FOREIGN KEY"), columns,
              unless_empty(parent_table), unless_empty(parent_columns));
};

struct TableRecord {
  std::string full_name, table_id, table_type, format;
  std::optional<std::string> comment;
  std::string owner, location;
  TextMap properties, tags;
  std::optional<std::string> view_definition;
  std::vector<KeyRecord> constraints;
  std::vector<ColumnRecord> columns;
  std::optional<PolicyRecord> row_filter;
  WEIR_RECORD("MirroredTable", full_name, table_id, table_type, unless_empty(format), comment,
              owner, unless_empty(location), properties, tags, view_definition, constraints,
              columns, unless_empty(row_filter));
};

/// Any object but a table.
struct ObjectRecord {
  ObjectKind kind = ObjectKind::volume;
  std::string name, full_name, id, type;
  std::optional<std::string> comment;
  std::string owner, location;
  TextMap properties, tags;
  std::optional<std::string> definition;
  std::vector<ColumnRecord> parameters;
  std::string returns;
  WEIR_RECORD("MirroredObject", one_of(kind, object_kind_choices), name, full_name,
              unless_empty(id), unless_empty(type), comment, owner, unless_empty(location),
              properties, tags, unless_empty(definition), unless_empty(parameters),
              unless_empty(returns));
};

std::optional<PolicyRecord> policy_record(const std::optional<PolicyFunction>& policy);
ColumnRecord column_record(const CatalogColumn& column);
KeyRecord key_record(const CatalogKey& key);
TableRecord table_record(const CatalogObject& table);
ObjectRecord object_record(const CatalogObject& object);

/// The stored form leaves out the name, kind and id, and also the type unless it is a folder's.
std::string to_document(const CatalogObject& object);
Result<CatalogObject> from_document(std::string_view text);

}  // namespace weir::mirror
