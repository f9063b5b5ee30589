#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/context.h"
#include "pipeline/definition.h"
#include "sql/lineage/trace.h"

namespace weir::pipeline {

/// A column, and the earlier ones that it is made from.
struct Derivation {
  std::string name;
  std::vector<std::string> inputs;
  bool is_copy = false;
  std::string unresolved;  // Why its inputs are not known, if they are not.
  std::string evidence;    // Set exactly where a model inferred it.
};

/// A `command` step, as far as Weir can see it.
struct OpaqueStep {
  std::vector<std::string> command;
  std::string script;  // Empty where it has none that can be read.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;  // Empty until a run has shown them.
  std::string key;  // Changes with any of these, and with the definition's version.
};

/// What a model made of an opaque step.
struct Inference {
  std::vector<Derivation> columns;
  std::string model;
  int64_t computed_ms = 0;
};

/// How a pipeline's columns get from its source to its table.
struct ColumnLineage {
  Columns source;
  std::vector<Derivation> columns;            // The table's, from the source's.
  std::vector<std::string> stamped;           // The provenance columns.
  std::vector<sql::RowCondition> conditions;  // Of the SQL step, on the source's columns.
  std::string unresolved_conditions;
  std::optional<OpaqueStep> opaque;
  std::optional<Inference> inference;

  /// The source's columns that reach no column of the table. None is known to, while a column is
  /// unresolved.
  std::vector<std::string> dropped() const;
};

/// The lineage of a saved definition. `written` are the columns of a run of it; without them the
/// definition's are used. Never calls a model.
Result<ColumnLineage> column_lineage(const Context& context, const Definition& definition,
                                     const Columns& written = {});

/// The same for the version of the definition that a run has followed and added its columns to.
Result<ColumnLineage> column_lineage_of_run(const Context& context, const Definition& effective,
                                            int64_t version, const Columns& written);

}  // namespace weir::pipeline
