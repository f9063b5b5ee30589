#include "destinations/databricks/schema/table_changes.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/wording.h"
#include "databricks/column_types.h"
#include "databricks/exact_values.h"

namespace weir::destinations {
namespace {

namespace statements = databricks::statements;

struct FeatureSwitch {
  const char* name;
  const char* property;
  const char* value;
  const char* oldest_runtime;
};

/// In the order of `Feature`.
constexpr std::array<FeatureSwitch, 3> feature_switches = {
    {{"column mapping", "delta.columnMapping.mode", "name", "10.4"},
     {"TIMESTAMP_NTZ", "delta.feature.timestampNtz", "supported", "13.3"},
     {"type widening", "delta.enableTypeWidening", "true", "15.4"}}};

bool is_on(const databricks::TableInfo& table, const std::string& property) {
  const auto found = table.properties.find(property);
  return found != table.properties.end() && !equal_ignoring_case(found->second, "false") &&
         !equal_ignoring_case(found->second, "none");
}

bool is_read_as_iceberg(const databricks::TableInfo& table) {
  return std::ranges::any_of(table.properties, [&](const auto& entry) {
    return entry.first.starts_with("delta.enableIcebergCompat") && is_on(table, entry.first);
  });
}

bool has_zoneless_time(const Column& column) {
  return column.type.kind == TypeKind::timestamp ||
         std::ranges::any_of(column.type.members, has_zoneless_time);
}

/// A length is only a check on what is written, so raising it takes no table feature.
bool lengthens(const ColumnType& from, const ColumnType& to) {
  return from.kind == TypeKind::varchar && (to.kind == TypeKind::string || holds_all_of(to, from));
}

}  // namespace

bool TableChanges::is_in_place(const databricks::ColumnInfo& column, const ColumnType& to) const {
  return TableChanges(*this).widen({column.name}, *column.known_type, databricks::as_stored(to));
}

void TableChanges::add_columns(const Columns& columns) {
  for (const Column& column : columns) use_features_of(column);
  statements_.push_back(statements::add_columns(name(), columns));
}

void TableChanges::retype(const databricks::ColumnInfo& column, const ColumnType& to) {
  const ColumnType stored = databricks::as_stored(to);
  needs_.push_back(fmt("column {} changed from {} to {}", column.name,
                       to_string(*column.known_type), to_string(stored)));
  use_features_of({column.name, stored});
  if (is_in_place(column, stored)) {
    widen({column.name}, *column.known_type, stored);
  } else {
    rewrite(column, stored);
  }
}

void TableChanges::rename(const databricks::ColumnInfo& column, const std::string& to) {
  needs_.push_back(fmt("column {} renamed to {}", column.name, to));
  features_.insert(Feature::column_mapping);
  statements_.push_back(statements::rename_column(name(), column.name, to));
  if (column.is_in_primary_key || column.is_in_foreign_key)
    obstacle_ = "that drops the primary and foreign keys that use the column";
}

void TableChanges::allow_null(const databricks::ColumnInfo& column) {
  needs_.push_back(fmt("its key column {} to take nulls", column.name));
  if (column.is_in_primary_key) {
    statements_.push_back(statements::drop_primary_key(name()));
    warnings_.push_back(fmt("dropped the primary key of {}, which allowed no null in {}",
                            name().qualified(), column.name));
  }
  statements_.push_back(statements::drop_not_null(name(), column.name));
}

Result<Alterations> TableChanges::approve() const {
  Alterations all{statements_, warnings_};
  std::vector<std::string> needs = needs_;
  TextMap properties;
  for (const Feature feature : features_) {
    const FeatureSwitch& which = feature_switches.at(static_cast<size_t>(feature));
    if (is_on(table_, which.property)) continue;
    properties[which.property] = which.value;
    if (needs_.empty()) needs.push_back(fmt("{} switched on for its new columns", which.name));
    all.warnings.push_back(
        fmt("switched {} on for {}, so its readers need Databricks Runtime {} or later, or "
            "another client that has that Delta feature",
            which.name, name().qualified(), which.oldest_runtime));
  }
  if (!properties.empty())
    all.statements.insert(all.statements.begin(), statements::set_properties(name(), properties));
  if (needs.empty() || (may_alter() && obstacle_.empty())) return all;

  const bool could_adopt =
      obstacle_.empty() && !databricks_target(definition_).manage_table_manually;
  std::string reason = obstacle_;
  if (reason.empty())
    reason = could_adopt ? "the table is not this pipeline's own" : "manageTableManually is set";
  std::string fix = has_statements_for_all_
                        ? fmt("Have its owner run these in order, stopping at any error: {} Then "
                              "try again.",
                              as_script(all.statements))
                        : "Have its owner rebuild it with that type, or load into another table.";
  if (could_adopt) {
    fix += fmt(" Or let Weir make such changes, with `weir pipeline adopt {}`.",
               shell_word(definition_.name));
  }
  return fail(ErrorKind::invalid,
              fmt("{} needs {}, but {}", name().qualified(), listed(needs), reason), fix);
}

void TableChanges::use_features_of(const Column& column) {
  if (has_zoneless_time(column)) features_.insert(Feature::zoneless_time);
  if (databricks::needs_column_mapping(column)) features_.insert(Feature::column_mapping);
}

bool TableChanges::widen(const std::vector<std::string>& path, const ColumnType& from,
                         const ColumnType& to) {
  if (from == to) return true;
  if (!from.is_nested()) {
    statements_.push_back(statements::change_type(name(), path, to));
    if (lengthens(from, to)) return true;
    features_.insert(Feature::type_widening);
    return databricks::widens_in_place(from, to, is_read_as_iceberg(table_));
  }
  if (from.kind != to.kind || to.members.size() < from.members.size()) return false;
  // A struct is cast by position, and new fields go to its end.
  for (size_t i = 0; i < to.members.size(); ++i) {
    const Column& member = to.members[i];
    std::vector<std::string> inner = path;
    inner.push_back(member.name);
    if (i >= from.members.size()) {
      statements_.push_back(statements::add_field(name(), inner, member.type));
    } else if (from.members[i].name != member.name ||
               !widen(inner, from.members[i].type, member.type)) {
      return false;
    }
  }
  return true;
}

void TableChanges::rewrite(const databricks::ColumnInfo& column, const ColumnType& to) {
  obstacle_ = "Databricks cannot do that without rewriting the column";
  if (column.is_in_primary_key || column.is_in_foreign_key)
    obstacle_ += ", which drops the keys that use it";
  has_statements_for_all_ = has_statements_for_all_ && !column.known_type->is_nested();
  std::string old = column.name + "_old";
  while (table_.column(old) != nullptr) old += "_";
  features_.insert(Feature::column_mapping);
  statements_.append_range(
      std::array{statements::rename_column(name(), column.name, old),
                 statements::add_column_after(name(), {column.name, to, column.comment}, old),
                 statements::set_column(name(), column.name,
                                        databricks::exact_conversion(old, *column.known_type, to)),
                 statements::drop_column(name(), old)});
}

std::string as_script(const std::vector<databricks::Sql>& statements) {
  return databricks::Sql::list(statements, "; ").text() + ";";
}

}  // namespace weir::destinations
