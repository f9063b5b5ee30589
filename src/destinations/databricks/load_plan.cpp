#include "destinations/databricks/load_plan.h"

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "databricks/column_types.h"
#include "databricks/merges.h"
#include "destinations/databricks/connection.h"
#include "pipeline/provenance.h"

namespace weir::destinations {
namespace {

namespace statements = databricks::statements;
using databricks::keeps_fraction;

int whole_digits(const ColumnType& type) {
  switch (type.kind) {
    case TypeKind::tinyint: return 3;
    case TypeKind::smallint: return 5;
    case TypeKind::integer: return 10;
    case TypeKind::bigint: return 19;
    default: return type.size - type.scale;
  }
}

/// Whether a cast keeps every value. A text's length is the table's to check.
bool casts_faithfully(const ColumnType& from, const ColumnType& to) {
  // A struct is cast by the position of its fields, not by their names.
  if (from.is_nested()) {
    return from.kind == to.kind &&
           std::ranges::equal(from.members, to.members, [](const Column& a, const Column& b) {
             return a.name == b.name && casts_faithfully(a.type, b.type);
           });
  }
  if (keeps_fraction(from, to)) return whole_digits(to) >= whole_digits(from);
  if (from == to) return true;
  // An instant would be written in the warehouse's zone, without an offset.
  if (to.is_text()) return from.kind != TypeKind::binary && from.kind != TypeKind::timestamptz;
  if (from.is_temporal()) return to.is_temporal() && to.kind > from.kind;
  return to.kind == TypeKind::double_precision &&
         (from.kind == TypeKind::real || (from.is_integer() && from.kind != TypeKind::bigint));
}

Error mismatch(const Column& column, const databricks::ColumnInfo& existing,
               const pipeline::Definition& definition) {
  return {ErrorKind::invalid,
          fmt("column {} is {} in {}, and {} in the pipeline", column.name, existing.type,
              databricks_target(definition).name.qualified(), to_string(column.type)),
          existing.known_type
              ? fmt("Declare it as {} in the definition, or change the table's with `weir table "
                    "retype {} {}`.",
                    to_string(*existing.known_type), shell_word(definition.name),
                    shell_word(fmt("{}={}", column.name, to_string(column.type))))
              : "Weir cannot load that type. Load into another column or table."};
}

/// The type that the column has in the table once `changes` are made.
Result<ColumnType> make_room(const Column& column, const databricks::ColumnInfo& existing,
                             const pipeline::Definition& definition, TableChanges& changes,
                             std::vector<NarrowColumn>& narrow) {
  if (!existing.known_type) return fail(mismatch(column, existing, definition));
  const ColumnType& stored = *existing.known_type;
  const bool is_wider = can_widen(stored, column.type);
  if (!is_wider || !changes.may_alter() || !changes.is_in_place(existing, column.type)) {
    if (casts_faithfully(column.type, stored)) return stored;
    if (keeps_fraction(column.type, stored)) {
      TableChanges needed = changes;
      needed.retype(existing, column.type);
      const Error otherwise = mismatch(column, existing, definition);
      narrow.push_back(
          {{column.name, stored}, is_wider ? needed.approve().error_or(otherwise) : otherwise});
      return stored;
    }
    if (!is_wider) return fail(mismatch(column, existing, definition));
  }
  changes.retype(existing, column.type);
  return databricks::as_stored(column.type);
}

Status plan_alterations(const pipeline::Definition& definition, const Found& found,
                        const Columns& added, const std::vector<std::string>& null_keys,
                        LoadPlan& plan) {
  TableChanges changes(definition, *found.table, found.is_own);
  for (Column& column : plan.cast_to) {
    const databricks::ColumnInfo* existing = found.table->column(column.name);
    if (existing == nullptr) continue;
    column.type = WEIR_TRY(make_room(column, *existing, definition, changes, plan.narrow));
    if (!existing->is_nullable && std::ranges::contains(null_keys, column.name))
      changes.allow_null(*existing);
  }
  if (!added.empty()) changes.add_columns(added);
  plan.alterations = WEIR_TRY(changes.approve());
  return {};
}

std::unexpected<Error> left_to_its_owner(const std::string& what) {
  return fail(ErrorKind::not_found, what + ", and manageTableManually is set",
              "Create it yourself, or remove manageTableManually.");
}

}  // namespace

std::vector<std::string> LoadPlan::table_steps() const {
  std::vector<std::string> steps;
  if (creation) steps.push_back(creation->text());
  for (const databricks::Sql& statement : alterations.statements) steps.push_back(statement.text());
  return steps;
}

Result<LoadPlan> plan_load(const pipeline::Definition& definition, const Columns& columns,
                           const Found& found, const std::string& marker,
                           const std::vector<std::string>& null_keys) {
  const DatabricksTarget& target = databricks_target(definition);
  const TableName volume = staging_volume(target.name, marker);
  LoadPlan plan{.cast_to = columns};
  Columns added;
  for (Column& column : plan.cast_to) {
    if (pipeline::is_provenance_column(column.name, marker))
      column.comment.clear();  // Theirs have a switch of their own.
    if (found.table && found.table->column(column.name) != nullptr) continue;
    column.type = databricks::as_stored(column.type);
    added.push_back(column);
  }
  if (target.manage_table_manually) {
    if (!found.table)
      return left_to_its_owner(fmt("the table {} does not exist", target.name.qualified()));
    if (!added.empty())
      return left_to_its_owner(
          fmt("{} has no column {}", target.name.qualified(), listed(column_names(added), "or")));
    if (!found.has_volume)
      return left_to_its_owner(fmt("the staging volume {} does not exist", volume.qualified()));
  }
  if (!found.has_schema) plan.before_staging.push_back(statements::create_schema(target.name));
  if (!found.has_volume) plan.before_staging.push_back(statements::create_volume(volume));
  if (found.table) {
    WEIR_TRY(plan_alterations(definition, found, added, null_keys, plan));
  } else {
    // A primary key allows no null, and in a history a key has many rows.
    const bool has_key = null_keys.empty() && definition.mode() != pipeline::WriteMode::history;
    plan.creation = statements::create_table(
        target.name, added, has_key ? definition.keys() : std::vector<std::string>());
  }
  return plan;
}

databricks::Sql load_statement(const pipeline::Definition& definition,
                               const statements::StagedRows& rows, const pipeline::RunFacts& facts,
                               const std::string& marker, const DeletedValues& deleted) {
  const TableName& table = databricks_target(definition).name;
  const pipeline::Writing& writing = definition.writing;
  if (writing.mode == pipeline::WriteMode::overwrite)
    return statements::insert_overwrite(table, rows);
  if (!writing.is_keyed() && deleted.values.empty()) return statements::copy_into(table, rows);
  if (writing.mode != pipeline::WriteMode::history)
    return statements::merge(table, rows,
                             {writing.keys, writing.sequence, deleted.column, deleted.values});
  const Columns periods = pipeline::period_columns(writing, rows.columns, marker);
  statements::HistoryRules rules{writing.keys, writing.sequence, periods[0].name, periods[1].name};
  for (const Column& column : rows.columns) {
    if (pipeline::is_provenance_column(column.name, marker)) rules.ignored.push_back(column.name);
  }
  const auto sequence = find_column(rows.columns, writing.sequence);
  if (!sequence || !rows.columns[*sequence].type.is_temporal())
    rules.run_time = facts.started_ms * 1000;
  return statements::merge_versions(table, rows, rules);
}

}  // namespace weir::destinations
