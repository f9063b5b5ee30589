#include "pipeline/lineage/column_lineage.h"

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "base/unicode.h"
#include "pipeline/definition_store.h"
#include "pipeline/lineage/command_script.h"
#include "pipeline/lineage/lineage_store.h"
#include "pipeline/provenance.h"

namespace weir::pipeline {
namespace {

using Derivations = std::vector<Derivation>;
using Names = std::vector<std::string>;

Names names_in(const Derivations& columns) {
  Names names;
  names.reserve(columns.size());
  for (const Derivation& column : columns) names.push_back(column.name);
  return names;
}

const Derivation* find_derivation(const Derivations& columns, const std::string& name) {
  const auto found = std::ranges::find(columns, name, &Derivation::name);
  return found == columns.end() ? nullptr : &*found;
}

Status pass_through_sql(const Context& context, const Definition& definition,
                        ColumnLineage& lineage) {
  if (definition.transformation.sql.empty() || lineage.source.empty()) {
    for (const Column& column : lineage.source)
      lineage.columns.push_back({column.name, {column.name}, true});
    return {};
  }
  const sql::QueryLineage query = WEIR_TRY(sql::trace_select(
      definition.transformation.sql, "source", lineage.source, context.cancellation));
  for (const auto& [name, inputs, is_copy, unresolved] : query.columns)
    lineage.columns.push_back({is_plain_name(name) ? unicode_lower(name) : snake_case(name), inputs,
                               is_copy, unresolved});
  lineage.conditions = query.conditions;
  lineage.unresolved_conditions = query.unresolved_conditions;
  return {};
}

/// `later`, whose inputs are among `earlier`, in terms of their inputs.
Derivation composed(const Derivation& later, const Derivations& earlier) {
  Derivation whole{.name = later.name, .is_copy = later.is_copy, .evidence = later.evidence};
  for (const Derivation& step : earlier) {
    if (!std::ranges::contains(later.inputs, step.name)) continue;
    if (!step.unresolved.empty()) return {.name = later.name, .unresolved = step.unresolved};
    whole.is_copy = whole.is_copy && step.is_copy;
    for (const std::string& input : step.inputs) {
      if (!std::ranges::contains(whole.inputs, input)) whole.inputs.push_back(input);
    }
  }
  return whole;
}

Status pass_through_command(const Context& context, const Definition& definition,
                            ColumnLineage& lineage) {
  LineageStore store(context.database);
  OpaqueStep step{.command = definition.transformation.command,
                  .script = script_of(definition.transformation.command, "").value_or(""),
                  .inputs = names_in(lineage.columns),
                  .outputs = column_names(definition.source.transformed)};
  step.key = sha256(join({std::to_string(definition.version), join(step.command, "\t"),
                          join(step.inputs, "\t"), join(step.outputs, "\t"), step.script},
                         "\n"));
  lineage.inference = WEIR_TRY(store.inference(definition.name, step.key));
  const Derivations earlier = std::exchange(lineage.columns, {});
  for (const std::string& name : step.outputs) {
    const Derivation* inferred =
        lineage.inference ? find_derivation(lineage.inference->columns, name) : nullptr;
    lineage.columns.push_back(inferred != nullptr
                                  ? composed(*inferred, earlier)
                                  : Derivation{.name = name, .unresolved = "a command makes it"});
  }
  lineage.opaque = std::move(step);
  return {};
}

}  // namespace

std::vector<std::string> ColumnLineage::dropped() const {
  Names names = columns.empty() ? Names() : column_names(source);
  for (const Derivation& column : columns) {
    if (!column.unresolved.empty()) return {};
    for (const std::string& input : column.inputs) std::erase(names, input);
  }
  return names;
}

Result<ColumnLineage> column_lineage(const Context& context, const Definition& definition,
                                     const Columns& written) {
  const std::string& marker = context.settings.marker;
  Columns own = written;
  std::erase_if(own, [&](const Column& one) { return is_provenance_column(one.name, marker); });
  const Transformation& steps = definition.transformation;

  ColumnLineage lineage{.source = definition.source.fields.empty() && !steps.reshapes()
                                      ? own
                                      : definition.source.fields,
                        .stamped = column_names(provenance_columns(definition, marker))};
  WEIR_TRY(pass_through_sql(context, definition, lineage));
  if (!steps.command.empty()) WEIR_TRY(pass_through_command(context, definition, lineage));

  const Columns& table = own.empty() ? definition.destination_fields : own;
  if (table.empty() || lineage.columns.empty()) return lineage;
  const Derivations made = std::exchange(lineage.columns, {});
  for (const Column& column : table) {
    // A column that only the destination declares is null, and comes from nowhere.
    const Derivation* found = find_derivation(made, column.name);
    lineage.columns.push_back(found != nullptr ? *found : Derivation{column.name});
  }
  return lineage;
}

Result<ColumnLineage> column_lineage_of_run(const Context& context, const Definition& effective,
                                            int64_t version, const Columns& written) {
  Definition definition = effective;
  if (const auto saved = DefinitionStore(context.database).get_version(effective.name, version)) {
    definition.source = saved->source;
    definition.version = version;
  } else if (!definition.transformation.reshapes() && definition.destination_fields.empty()) {
    definition.source.fields.clear();  // A dry run saves nothing, so what it writes is the source.
  }
  return column_lineage(context, definition, written);
}

}  // namespace weir::pipeline
