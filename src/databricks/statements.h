#pragma once

#include <string>
#include <vector>

#include "base/json_reader.h"
#include "databricks/sql_text.h"

// Every statement that Weir sends to Databricks, or prints for an admin.
namespace weir::databricks::statements {

Sql create_schema(const TableName& table);
Sql create_volume(const TableName& volume);
Sql create_table(const TableName& table, const Columns& columns,
                 const std::vector<std::string>& keys);
Sql add_columns(const TableName& table, const Columns& columns);
Sql select_all(const TableName& table);

/// Parquet files in a volume, and the types that their columns have in the table.
struct StagedRows {
  std::string folder;
  std::vector<std::string> files;
  Columns columns;
};

Sql copy_into(const TableName& table, const StagedRows& rows);
Sql insert_overwrite(const TableName& table, const StagedRows& rows);
Sql merge(const TableName& table, const StagedRows& rows, const std::vector<std::string>& keys);

Sql comment_on_table(const TableName& table, const std::string& comment);
Sql comment_on_column(const TableName& table, const std::string& column,
                      const std::string& comment);
Sql set_tags(const TableName& table, const TextMap& tags);
Sql unset_tags(const TableName& table, const std::vector<std::string>& keys);
Sql set_properties(const TableName& table, const TextMap& properties);

/// A privilege on something: {"APPLY TAG", "TABLE", {"c", "s", "t"}}. The metastore has no name.
struct Grant {
  std::string privilege;
  std::string kind;
  std::vector<std::string> name;

  bool operator==(const Grant&) const = default;
};

Sql grant(const Grant& grant, const std::string& principal);

}  // namespace weir::databricks::statements
