#pragma once

#include <set>
#include <string>
#include <vector>

#include "databricks/catalog.h"
#include "destinations/databricks/target.h"
#include "pipeline/definition.h"

namespace weir::destinations {

/// Statements that change an existing table, and what its readers should know afterwards.
struct Alterations {
  std::vector<databricks::Sql> statements;
  std::vector<std::string> warnings;
};

/// Collects the changes that a table needs, and decides whether they are Weir's to make. Adding a
/// plain column is. Anything else can break another's readers, so it takes a table that is the
/// pipeline's own. No stored value changes by any that it approves. Pure.
class TableChanges {
 public:
  /// Both must outlive it.
  TableChanges(const pipeline::Definition& definition, const databricks::TableInfo& table,
               bool is_own)
      : definition_(definition), table_(table), is_own_(is_own) {}

  bool may_alter() const {
    return is_own_ && !databricks_target(definition_).manage_table_manually;
  }

  /// Whether Delta makes that change without rewriting a file. Requires a type that Weir knows.
  bool is_in_place(const databricks::ColumnInfo& column, const ColumnType& to) const;

  void add_columns(const Columns& columns);
  void retype(const databricks::ColumnInfo& column, const ColumnType& to);
  void rename(const databricks::ColumnInfo& column, const std::string& to);
  void allow_null(const databricks::ColumnInfo& column);

  /// What to run, or an error whose fix has the statements for a person to run.
  Result<Alterations> approve() const;

 private:
  enum class Feature { column_mapping, zoneless_time, type_widening };

  const TableName& name() const { return databricks_target(definition_).name; }
  void use_features_of(const Column& column);
  bool widen(const std::vector<std::string>& path, const ColumnType& from, const ColumnType& to);
  void rewrite(const databricks::ColumnInfo& column, const ColumnType& to);

  const pipeline::Definition& definition_;
  const databricks::TableInfo& table_;
  bool is_own_;
  std::set<Feature> features_;
  std::vector<databricks::Sql> statements_;
  std::vector<std::string> needs_;  // Each continues "TABLE needs".
  std::vector<std::string> warnings_;
  std::string obstacle_;  // Why not even the table's own pipeline may go on.
  bool has_statements_for_all_ = true;
};

/// "A; B;"
std::string as_script(const std::vector<databricks::Sql>& statements);

}  // namespace weir::destinations
