#include "pipeline/input/column_knowledge.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include "base/unicode.h"
#include "formats/input.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

/// The table can have columns that the definition never learned: from a run that a restored state
/// lacks, or from another engine.
bool could_wipe_unknown_columns(const Definition& definition) {
  const bool lists_columns =
      definition.source.inferred.empty() || !definition.destination_fields.empty();
  return definition.target->traits().merges_whole_rows && definition.writing.is_keyed() &&
         !lists_columns;
}

/// Whether the user gave the field its name. Without a header, no file could have.
bool was_named_by_user(const SourceSettings& source, const std::string& name) {
  return !std::ranges::contains(source.inferred, name) ||
         std::ranges::contains(source.listed, name) ||
         (!source.reading.header && !name.starts_with("column_"));
}

/// Leaves what the user declared, and a name for each field that holds the place of one.
void forget_inferred(SourceSettings& source) {
  Columns kept;
  for (const Column& field : source.fields | std::views::reverse) {
    if (!was_named_by_user(source, field.name) && (source.reading.header || kept.empty())) continue;
    kept.insert(kept.begin(), field);
    if (!std::ranges::contains(source.inferred, field.name)) continue;
    kept.front().type = {};
    source.untyped.push_back(field.name);
  }
  source.fields = std::move(kept);
  for (const std::string& name : std::exchange(source.inferred, {})) source.currencies.erase(name);
}

/// A rollback, or a run that the state has no record of, can leave the table with other types.
void follow_table(const Columns& table, SourceSettings& source) {
  for (Column& field : source.fields) {
    const auto index = find_column(table, field.name);
    if (!index || !std::ranges::contains(source.inferred, field.name)) continue;
    const ColumnType& actual = table[*index].type;
    // A struct that has lost fields to a rollback keeps them, and the next load adds them again.
    if (can_widen(field.type, actual) || (!actual.is_nested() && can_widen(actual, field.type)))
      field.type = actual;
  }
}

}  // namespace

SourceSettings ColumnKnowledge::settled_source() const {
  SourceSettings source = definition.source;
  if (!table) {
    forget_inferred(source);
    return source;
  }
  if (is_written && definition.destination_fields.empty()) follow_table(*table, source);
  if (source.fields.empty() || could_wipe_unknown_columns(definition)) {
    for (Column column : *table) {
      column.name = unicode_lower(column.name);
      if (find_column(source.fields, column.name)) continue;
      source.inferred.push_back(column.name);
      source.fields.push_back(std::move(column));
    }
  }
  return source;
}

Columns ColumnKnowledge::known() const {
  const SourceSettings source = settled_source();
  Columns columns = source.fields;
  // A type to infer is surveyed like any column that is not text.
  for (Column& column : columns) {
    if (std::ranges::contains(source.untyped, column.name)) column.type = {TypeKind::bigint};
  }
  for (const Column& column : passed_on) {
    if (!find_column(columns, column.name)) columns.push_back({column.name, {TypeKind::bigint}});
  }
  if (const auto given = find_column(given_types, formats::document_column);
      given && columns.empty())
    columns.push_back(given_types[*given]);
  return columns;
}

}  // namespace weir::pipeline
