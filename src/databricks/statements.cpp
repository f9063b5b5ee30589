#include "databricks/statements.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "databricks/column_types.h"
#include "databricks/exact_values.h"
#include "model/row_changes.h"

namespace weir::databricks::statements {
namespace {

template <class Items, class Make>
Sql each(const Items& items, Make make, Sql::Keywords separator = ", ") {
  std::vector<Sql> parts;
  parts.reserve(items.size());
  for (const auto& item : items) parts.push_back(make(item));
  return Sql::list(parts, separator);
}

Sql name(const std::string& text) { return Sql::identifier(text); }
Sql text(const std::string& value) { return Sql::literal(value); }
Sql names(const Columns& columns) { return each(column_names(columns), name); }
Sql alter(const TableName& table) { return "ALTER TABLE " + Sql::identifier(table); }

Sql pairs(const TextMap& values) {
  return "(" +
         each(values,
              [](const auto& entry) { return text(entry.first) + " = " + text(entry.second); }) +
         ")";
}

Sql definition(const Column& column, bool required) {
  Sql sql = name(column.name) + " " + Sql::type(column.type);
  if (required) sql = sql + " NOT NULL";
  return column.comment.empty() ? sql : sql + " COMMENT " + text(column.comment);
}

/// Columns are always listed, because `read_files` adds one of its own.
Sql select_cast(const StagedRows& rows) {
  return "SELECT " + each(rows.columns, [](const Column& column) {
           // A text's length is the table's to check: a cast would cut it silently.
           const ColumnType type =
               column.type.is_text() ? ColumnType{TypeKind::string} : column.type;
           return "CAST(" + name(column.name) + " AS " + Sql::type(type) + ") AS " +
                  name(column.name);
         });
}

Sql from_files(const StagedRows& rows) {
  return " FROM read_files(" + text(rows.folder + "/") + ", format => 'parquet'" +
         (rows.has_early_times ? Sql(", datetimeRebaseMode => 'CORRECTED')") : Sql(")"));
}

/// Keywords that came from Databricks or from a table in our own code: capitals and spaces alone.
Sql keywords(const std::string& words) {
  std::string upper = ascii_upper(replace_all(words, "_", " "));
  std::erase_if(upper, [](char c) { return !is_ascii_letter(c) && c != ' '; });
  return Sql::verbatim(upper);
}

}  // namespace

Sql create_schema(const TableName& table) {
  return "CREATE SCHEMA IF NOT EXISTS " + name(table.catalog) + "." + name(table.schema);
}

Sql create_volume(const TableName& volume) {
  return "CREATE VOLUME IF NOT EXISTS " + Sql::identifier(volume);
}

Sql create_table(const TableName& table, const Columns& columns,
                 const std::vector<std::string>& keys) {
  Sql body = each(columns, [&](const Column& column) {
    return definition(column, std::ranges::contains(keys, column.name));
  });
  if (!keys.empty())
    body = body + ", CONSTRAINT " + name(std::string(first_code_points("pk_" + table.table, 255))) +
           " PRIMARY KEY (" + each(keys, name) + ")";
  Sql sql = "CREATE TABLE IF NOT EXISTS " + Sql::identifier(table) + " (" + body + ") USING DELTA";
  if (std::ranges::none_of(columns, needs_column_mapping)) return sql;
  return sql + " TBLPROPERTIES " + pairs({{"delta.columnMapping.mode", "name"}});
}

Sql add_columns(const TableName& table, const Columns& columns) {
  return alter(table) + " ADD COLUMNS (" +
         each(columns, [](const Column& column) { return definition(column, false); }) + ")";
}

Sql add_column_after(const TableName& table, const Column& column, const std::string& earlier) {
  return alter(table) + " ADD COLUMNS (" + definition(column, false) + " AFTER " + name(earlier) +
         ")";
}

Sql add_field(const TableName& table, const std::vector<std::string>& path,
              const ColumnType& type) {
  return alter(table) + " ADD COLUMNS (" + each(path, name, ".") + " " + Sql::type(type) + ")";
}

Sql change_type(const TableName& table, const std::vector<std::string>& path,
                const ColumnType& type) {
  return alter(table) + " ALTER COLUMN " + each(path, name, ".") + " TYPE " + Sql::type(type);
}

Sql rename_column(const TableName& table, const std::string& from, const std::string& to) {
  return alter(table) + " RENAME COLUMN " + name(from) + " TO " + name(to);
}

Sql drop_column(const TableName& table, const std::string& column) {
  return alter(table) + " DROP COLUMN " + name(column);
}

Sql drop_not_null(const TableName& table, const std::string& column) {
  return alter(table) + " ALTER COLUMN " + name(column) + " DROP NOT NULL";
}

Sql drop_primary_key(const TableName& table) {
  return alter(table) + " DROP PRIMARY KEY IF EXISTS RESTRICT";
}

Sql drop(const std::string& kind, const std::vector<std::string>& parts) {
  return "DROP " + keywords(kind) + " IF EXISTS " + each(parts, name, ".");
}

Sql set_column(const TableName& table, const std::string& column, const Sql& value) {
  return "UPDATE " + Sql::identifier(table) + " SET " + name(column) + " = " + value;
}

Sql count_where(const TableName& table, const Sql& condition) {
  return "SELECT count(*) FROM " + Sql::identifier(table) + " WHERE (" + condition + ")";
}

Sql delete_where(const TableName& table, const Sql& condition, const std::string& marker) {
  return "DELETE FROM " + Sql::identifier(table) + " WHERE (" + condition + ") /* " +
         Sql::verbatim(marker) + " */";
}

Sql select_values_only_in(const TableName& table, const std::vector<std::string>& columns,
                          const Sql& condition, const std::vector<std::string>& others) {
  const auto values_where = [&](const Sql& test) {
    std::vector<Sql> selects;
    selects.reserve(columns.size());
    for (const std::string& column : columns)
      selects.push_back("SELECT CAST(" + Sql::identifier(column) + " AS STRING) AS v FROM " +
                        Sql::identifier(table) + " WHERE " + test);
    return Sql::list(selects, " UNION ALL ");
  };
  Sql wanted = values_where("(" + condition + ")");
  for (const std::string& other : others)
    wanted = wanted + " UNION ALL SELECT " + Sql::literal(other);
  return "SELECT v FROM (" + wanted + ") AS a EXCEPT SELECT v FROM (" +
         values_where("NOT coalesce((" + condition + "), false)") + ") AS b";
}

Sql describe_history(const TableName& table) {
  return "DESCRIBE HISTORY " + Sql::identifier(table) + " LIMIT 1000";
}

Sql restore(const TableName& table, int64_t version, const std::string& marker) {
  return "RESTORE TABLE " + Sql::identifier(table) + " TO VERSION AS OF " +
         Sql::verbatim(std::to_string(version)) + " /* " + Sql::verbatim(marker) + " */";
}

Sql select_all(const TableName& table) { return "SELECT * FROM " + Sql::identifier(table); }

Sql select_misfit(const StagedRows& rows, const Column& column) {
  const Sql value = name(column.name);
  return "SELECT CAST(" + value + " AS STRING)" + from_files(rows) + " WHERE " + value +
         " IS NOT NULL AND " + try_cast(value, column.type) + " IS NULL LIMIT 1";
}

Sql copy_into(const TableName& table, const StagedRows& rows) {
  constexpr size_t most_named_files = 1000;
  Sql sql = "COPY INTO " + Sql::identifier(table) + " FROM (" + select_cast(rows) + " FROM " +
            text(rows.folder + "/") + ") FILEFORMAT = PARQUET";
  // Naming them makes a missing one an error instead of a shorter load.
  if (rows.files.size() <= most_named_files)
    sql = sql + " FILES = (" + each(rows.files, text) + ")";
  return rows.has_early_times ? sql + " FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED')" : sql;
}

Sql insert_overwrite(const TableName& table, const StagedRows& rows) {
  return "INSERT OVERWRITE " + Sql::identifier(table) + " (" + names(rows.columns) + ") " +
         select_staged(rows);
}

Sql select_staged(const StagedRows& rows) {
  if (rows.query) return *rows.query;
  return select_cast(rows) + (rows.has_events ? ", " + name(event_column) : Sql()) +
         from_files(rows);
}

Sql comment_on_table(const TableName& table, const std::string& comment) {
  return "COMMENT ON TABLE " + Sql::identifier(table) + " IS " + text(comment);
}

Sql comment_on_column(const TableName& table, const std::string& column,
                      const std::string& comment) {
  return alter(table) + " ALTER COLUMN " + name(column) + " COMMENT " + text(comment);
}

Sql set_tags(const TableName& table, const TextMap& tags) {
  return alter(table) + " SET TAGS " + pairs(tags);
}

Sql unset_tags(const TableName& table, const std::vector<std::string>& keys) {
  return alter(table) + " UNSET TAGS (" + each(keys, text) + ")";
}

Sql set_properties(const TableName& table, const TextMap& properties) {
  return alter(table) + " SET TBLPROPERTIES " + pairs(properties);
}

Sql unset_properties(const TableName& table, const std::vector<std::string>& keys) {
  return alter(table) + " UNSET TBLPROPERTIES IF EXISTS (" + each(keys, text) + ")";
}

Sql grant(const Grant& grant, const std::string& principal) {
  const Sql what = "GRANT " + keywords(grant.privilege) + " ON " + keywords(grant.kind);
  return (grant.name.empty() ? what : what + " " + each(grant.name, name, ".")) + " TO " +
         name(principal);
}

}  // namespace weir::databricks::statements
