#pragma once

#include <string>
#include <vector>

#include <optional>
#include "base/json_reader.h"
#include "databricks/sql_text.h"

// The statements that Weir sends to Databricks, or prints for an admin. Merges are in merges.h.
namespace weir::databricks::statements {

Sql create_schema(const TableName& table);
Sql create_volume(const TableName& volume);
Sql create_table(const TableName& table, const Columns& columns,
                 const std::vector<std::string>& keys);
Sql add_columns(const TableName& table, const Columns& columns);
Sql add_column_after(const TableName& table, const Column& column, const std::string& earlier);

/// A path is a column's name, then those of the fields that lead into it.
Sql add_field(const TableName& table, const std::vector<std::string>& path, const ColumnType& type);
Sql change_type(const TableName& table, const std::vector<std::string>& path,
                const ColumnType& type);

Sql rename_column(const TableName& table, const std::string& from, const std::string& to);
Sql drop_column(const TableName& table, const std::string& column);
Sql drop_not_null(const TableName& table, const std::string& column);

/// Fails where a foreign key refers to it.
Sql drop_primary_key(const TableName& table);

/// A TABLE, a VOLUME or an empty SCHEMA. Only for what `weir doctor --live` has made.
Sql drop(const std::string& kind, const std::vector<std::string>& parts);

Sql set_column(const TableName& table, const std::string& column, const Sql& value);
Sql select_all(const TableName& table);

/// A `condition` is a user's, which has passed `check_read_only`. `marker` is a UUID.
Sql count_where(const TableName& table, const Sql& condition);
Sql delete_where(const TableName& table, const Sql& condition, const std::string& marker);
/// Of `others` and the values of the matching rows, as text, those that no other row has.
Sql select_values_only_in(const TableName& table, const std::vector<std::string>& columns,
                          const Sql& condition, const std::vector<std::string>& others);

Sql describe_history(const TableName& table);
Sql restore(const TableName& table, int64_t version, const std::string& marker);

/// Parquet files in a volume, and the types that their columns have in the table.
struct StagedRows {
  std::string folder;
  std::vector<std::string> files;
  Columns columns;
  std::vector<std::string> null_keys;  // The key columns that hold a null, which matches null.
  /// Databricks would take those before 1900 for times of the Julian calendar, and move them.
  bool has_early_times = false;
  bool has_events = false;  // The files have a further column, of `RowEvent`s.
  /// In place of the files, a SELECT that gives such rows. Only merges take one.
  std::optional<Sql> query;
};

/// A SELECT of the staged rows, in the types of the table.
Sql select_staged(const StagedRows& rows);

/// One of the staged values that is out of the range of the column's type, if there is any.
Sql select_misfit(const StagedRows& rows, const Column& column);

Sql copy_into(const TableName& table, const StagedRows& rows);
Sql insert_overwrite(const TableName& table, const StagedRows& rows);

Sql comment_on_table(const TableName& table, const std::string& comment);
Sql comment_on_column(const TableName& table, const std::string& column,
                      const std::string& comment);
Sql set_tags(const TableName& table, const TextMap& tags);
Sql unset_tags(const TableName& table, const std::vector<std::string>& keys);
Sql set_properties(const TableName& table, const TextMap& properties);
Sql unset_properties(const TableName& table, const std::vector<std::string>& keys);

/// A privilege on something: {"APPLY TAG", "TABLE", {"c", "s", "t"}}. The metastore has no name.
struct Grant {
  std::string privilege;
  std::string kind;
  std::vector<std::string> name;

  bool operator==(const Grant&) const = default;
};

Sql grant(const Grant& grant, const std::string& principal);

}  // namespace weir::databricks::statements
