#include "pipeline/column_change_log.h"

#include <algorithm>
#include <array>

#include "base/best_effort.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/definition_json.h"
#include "pipeline/definition_store.h"
#include "pipeline/destination.h"
#include "pipeline/run_store.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

struct OpenChange {
  ColumnChange change;
  std::string after_run;  // The last run that had landed when it began.
};

Result<std::string> last_run_id(const Context& context, const std::string& pipeline) {
  return WEIR_TRY(RunStore(context.database).last_landed(pipeline)).value_or(Run{}).id;
}

Status save_open_change(const Context& context, const std::string& pipeline,
                        const ColumnChange& change) {
  Json types = Json::object();
  for (const Column& column : change.types) types[column.name] = to_string(column.type);
  const Json json = {{"types", std::move(types)},
                     {"declaresTypes", change.declares_types},
                     {"oldName", change.old_name},
                     {"newName", change.new_name},
                     {"afterRun", WEIR_TRY(last_run_id(context, pipeline))}};
  WEIR_TRY(context.database.execute(
      "INSERT INTO column_changes VALUES ($1, $2) ON CONFLICT (folded_pipeline) DO UPDATE SET "
      "detail = $2",
      {unicode_lower(pipeline), to_text(json)}));
  return {};
}

Result<std::optional<OpenChange>> find_open_change(const Context& context,
                                                   const std::string& pipeline) {
  const auto row = WEIR_TRY(context.database.query_first(
      "SELECT detail FROM column_changes WHERE folded_pipeline = $1", {unicode_lower(pipeline)}));
  if (!row) return std::nullopt;
  const JsonReader in = WEIR_TRY(JsonReader::parse(row->text(0)));
  OpenChange open{{.declares_types = in["declaresTypes"].boolean(),
                   .old_name = in["oldName"].text(),
                   .new_name = in["newName"].text()},
                  in["afterRun"].text()};
  for (const auto& [name, type] : in["types"].text_map())
    open.change.types.push_back({name, WEIR_TRY(parse_column_type(type))});
  WEIR_TRY(in.finish());
  return open;
}

Status close_change(const Context& context, const std::string& pipeline) {
  WEIR_TRY(context.database.execute("DELETE FROM column_changes WHERE folded_pipeline = $1",
                                    {unicode_lower(pipeline)}));
  return {};
}

std::string change_note(const ColumnChange& change) {
  if (!change.old_name.empty()) return fmt("renamed {} to {}", change.old_name, change.new_name);
  return fmt("{} {}", change.declares_types ? "retyped" : "rolled back the type of",
             listed(column_names(change.types)));
}

Status follow_change(const Context& context, const std::string& pipeline,
                     const ColumnChange& change) {
  const auto next = [&](const std::optional<Definition>& current) {
    std::optional<Definition> changed;
    if (current) changed = with_change(*current, change);
    if (changed && serialize(*changed) == serialize(*current)) changed.reset();
    return Result<std::optional<Definition>>(std::move(changed));
  };
  return context.database.transaction([&]() -> Status {
    WEIR_TRY(DefinitionStore(context.database)
                 .revise(pipeline, context.actor.label, change_note(change), next));
    return close_change(context, pipeline);
  });
}

bool has_stored_type(const Columns& stored, const Column& column) {
  const auto same = find_column(stored, column.name);
  return same && is_stored_alike(stored[*same].type, column.type);
}

/// Whether the definition was changed.
Result<bool> follow_if_shown(const Context& context, const std::string& pipeline, OpenChange open,
                             const Columns& stored) {
  ColumnChange& change = open.change;
  std::erase_if(change.types,
                [&](const Column& column) { return !has_stored_type(stored, column); });
  if (!change.types.empty() ||
      (find_column(stored, change.new_name) && !find_column(stored, change.old_name))) {
    WEIR_TRY(follow_change(context, pipeline, change));
    return true;
  }
  // A request that was never answered can still take effect, until a later load has landed.
  if (WEIR_TRY(last_run_id(context, pipeline)) != open.after_run)
    WEIR_TRY(close_change(context, pipeline));
  return false;
}

bool may_have_taken_effect(const Error& error) {
  using enum ErrorKind;
  return !std::ranges::contains(std::array{invalid, bad_data, unsupported, denied}, error.kind);
}

}  // namespace

state::Migrations column_change_migrations() {
  return {"column_changes",
          {"CREATE TABLE column_changes (folded_pipeline TEXT PRIMARY KEY, detail TEXT NOT NULL)"}};
}

Status change_columns(const Context& context, const std::string& pipeline, const Columns& stored,
                      const ColumnChange& change, const std::function<Status()>& alter) {
  // A type that the table has already would pass for proof that the change was made.
  ColumnChange visible = change;
  std::erase_if(visible.types,
                [&](const Column& column) { return has_stored_type(stored, column); });
  WEIR_TRY(save_open_change(context, pipeline, visible));
  Status altered = alter();
  if (altered) return follow_change(context, pipeline, change);
  if (!may_have_taken_effect(altered.error())) {
    // Some of several columns may have changed.
    best_effort("settling a change of columns",
                settle_column_change(context, pipeline).and_then([&] {
                  return close_change(context, pipeline);
                }));
  } else if (altered.error().kind == ErrorKind::outcome_unknown) {
    altered.error().fix =
        "It is safe to repeat the command. If the table does change, the "
        "pipeline's definition follows by itself.";
  }
  return altered;
}

Status settle_column_change(const Context& context, const std::string& pipeline) {
  auto open = WEIR_TRY(find_open_change(context, pipeline));
  if (!open) return {};
  const auto definition = WEIR_TRY(DefinitionStore(context.database).find(pipeline));
  if (!definition) return close_change(context, pipeline);
  const auto destination =
      WEIR_TRY(open_destination(context, with_change(*definition, open->change)));
  const auto stored = WEIR_TRY(destination->stored_columns());
  WEIR_TRY(follow_if_shown(context, pipeline, *std::move(open), stored.value_or(Columns())));
  return {};
}

Status check_columns_settled(const Context& context, const Definition& definition,
                             Destination& destination) {
  auto open = WEIR_TRY(find_open_change(context, definition.name));
  if (!open || serialize(with_change(definition, open->change)) == serialize(definition)) return {};
  // A table that cannot be read fails whatever follows, which then says why.
  const auto stored = destination.stored_columns();
  if (!stored || !WEIR_TRY(follow_if_shown(context, definition.name, *std::move(open),
                                           stored->value_or(Columns()))))
    return {};
  return fail(ErrorKind::unavailable,
              fmt("a change to the columns of {} was interrupted, and has only now been completed",
                  definition.name),
              "Repeat the command.");
}

}  // namespace weir::pipeline
