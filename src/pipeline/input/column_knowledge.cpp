#include "pipeline/input/column_knowledge.h"

#include <algorithm>
#include "base/unicode.h"
#include "formats/input.h"

namespace weir::pipeline {
namespace {

/// The table can have columns that the definition never learned: from a run that a restored state
/// lacks, or from another engine.
bool could_wipe_unknown_columns(const Definition& definition) {
  const bool lists_columns =
      definition.source.inferred.empty() || !definition.destination_fields.empty();
  return definition.object_store() != nullptr && definition.mode() == WriteMode::merge &&
         !lists_columns;
}

}  // namespace

Source ColumnKnowledge::settled_source() const {
  Source source = definition.source;
  if (!table) {
    const auto is_inferred = [&](const Column& field) {
      return std::ranges::contains(source.inferred, field.name);
    };
    std::erase_if(source.fields, is_inferred);
    source.inferred.clear();
  } else if (source.fields.empty() || could_wipe_unknown_columns(definition)) {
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
  Columns columns = settled_source().fields;
  // A type to infer is surveyed like any column that is not text.
  for (Column& column : columns) {
    if (std::ranges::contains(definition.source.untyped, column.name))
      column.type = {TypeKind::bigint};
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
