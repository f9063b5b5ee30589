#pragma once

#include <optional>
#include "pipeline/definition.h"

namespace weir::pipeline {

/// What a load knows about its columns before it opens the files.
struct ColumnKnowledge {
  const Definition& definition;
  Columns given_types;           // From --type.
  std::optional<Columns> table;  // Nothing for a new table. Without provenance columns.
  /// False where a later step makes the table's columns, so keys and destination fields wait.
  bool is_written = true;
  /// Columns that keep their names and comments, though not their types, if a file has them.
  Columns passed_on;
  /// For the new fields of structs, where that is not what the definition says of new columns.
  std::optional<OnNewColumn> on_new_field;

  /// The definition's fields that still bind: inferred ones lapse with their table, and a pipeline
  /// with none takes its table's.
  SourceSettings settled_source() const;

  /// The typed columns that headers are matched to.
  Columns known() const;
};

}  // namespace weir::pipeline
