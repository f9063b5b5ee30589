#include "pipeline/alter_columns.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/header_names.h"
#include "pipeline/column_change_log.h"
#include "pipeline/definition_store.h"
#include "pipeline/destination.h"
#include "pipeline/recovery.h"
#include "pipeline/target.h"
#include "pipeline/validate.h"

namespace weir::pipeline {
namespace {

/// A pipeline that is ready for a change to its columns.
struct HeldPipeline {
  std::unique_ptr<state::Lease> lease;
  Definition definition;
  std::unique_ptr<Destination> destination;
  Columns stored;  // None where there is no table yet.
  Columns known;   // With those that only the definition has.

  static Result<HeldPipeline> take(const Context& context, const std::string& name) {
    HeldPipeline held{.lease = WEIR_TRY(lease_pipeline(context, name))};
    WEIR_TRY(settle_runs(context, *held.lease, name));
    WEIR_TRY(settle_column_change(context, name));
    held.definition = WEIR_TRY(DefinitionStore(context.database).get(name));
    if (!WEIR_TRY(RunStore(context.database).intents(name)).empty()) {
      return fail(ErrorKind::conflict,
                  "an earlier run's commit could still land, with the columns as they are now",
                  "See `weir runs`, and resolve that run first.");
    }
    // The table that the next load would delete is still there to be read.
    Definition keeping = held.definition;
    keeping.writing.delete_before_write = false;
    held.destination = WEIR_TRY(open_destination(context, keeping));
    held.known = held.stored = WEIR_TRY(held.destination->stored_columns()).value_or(Columns());
    for (const Column& field : held.definition.written_fields()) {
      if (!find_column(held.known, field.name)) held.known.push_back(field);
    }
    return held;
  }

  /// The name of the column that a person means by `given`.
  Result<std::string> column_called(const std::string& given, const std::string& marker) const {
    const auto found = formats::match_column(known, given);
    if (!found) {
      return fail(
          ErrorKind::invalid,
          fmt("pipeline {} has no column {}", definition.name, in_quotes(given)),
          known.empty() ? "Load something first." : suggest_one_of(given, column_names(known)));
    }
    const std::string& name = known[*found].name;
    if (!is_provenance_column(name, marker)) return name;
    return fail(ErrorKind::invalid, fmt("{} is a provenance column, which every load fills", name),
                "Name one of the pipeline's own columns.");
  }
};

Status check_new_name(const HeldPipeline& held, const std::string& name,
                      const std::string& marker) {
  if (!is_plain_name(name) || is_provenance_column(name, marker)) {
    return fail(ErrorKind::invalid, fmt("{} cannot be a column's name", in_quotes(name)),
                "Use letters, digits and underscores, and not the name of a provenance column.");
  }
  if (!find_column(held.stored.empty() ? held.known : held.stored, name)) return {};
  return fail(ErrorKind::invalid,
              fmt("pipeline {} already has a column {}", held.definition.name, name),
              "Choose another name, or rename that column first.");
}

}  // namespace

Result<Altered> retype_columns(const Context& context, const std::string& pipeline,
                               Columns columns) {
  const HeldPipeline held = WEIR_TRY(HeldPipeline::take(context, pipeline));
  for (Column& column : columns)
    column.name = WEIR_TRY(held.column_called(column.name, context.settings.marker));
  for (const Column& column : columns) {
    if (std::ranges::count(columns, column.name, &Column::name) == 1) continue;
    return fail(ErrorKind::usage, fmt("column {} is given two types", column.name), "Give one.");
  }
  const ColumnChange change{.types = columns, .declares_types = true};
  WEIR_TRY(validate(with_change(held.definition, change)));
  std::erase_if(columns,
                [&](const Column& column) { return !find_column(held.stored, column.name); });
  Altered altered;
  WEIR_TRY(change_columns(context, pipeline, held.stored, change, [&]() -> Status {
    if (!columns.empty()) altered = WEIR_TRY(held.destination->retype_columns(columns));
    return {};
  }));
  return altered;
}

Result<Altered> rename_column(const Context& context, const std::string& pipeline,
                              const std::string& old_name, const std::string& new_name) {
  const HeldPipeline held = WEIR_TRY(HeldPipeline::take(context, pipeline));
  const std::string to = unicode_lower(new_name);
  const auto& former_names = held.definition.source.former_names;
  if (const auto done = former_names.find(unicode_lower(old_name));
      done != former_names.end() && done->second == to && !find_column(held.known, done->first))
    return Altered{};
  const std::string from = WEIR_TRY(held.column_called(old_name, context.settings.marker));
  // The table's owner may have renamed it already, and then only the definition has to follow.
  const bool is_renamed = find_column(held.stored, to) && !find_column(held.stored, from);
  if (!is_renamed) WEIR_TRY(check_new_name(held, to, context.settings.marker));
  const std::vector<std::string> warnings = WEIR_TRY(check_rename(held.definition, from, to));
  const ColumnChange change{.old_name = from, .new_name = to};
  WEIR_TRY(validate(with_change(held.definition, change)));
  Altered altered;
  WEIR_TRY(change_columns(context, pipeline, held.stored, change, [&]() -> Status {
    if (find_column(held.stored, from))
      altered = WEIR_TRY(held.destination->rename_column(from, to));
    return {};
  }));
  altered.warnings.append_range(warnings);
  return altered;
}

}  // namespace weir::pipeline
