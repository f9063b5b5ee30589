#include "api/pipelines/erasure.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "pipeline/changes/traces.h"
#include "pipeline/definition_store.h"
#include "pipeline/input/reject_log.h"
#include "pipeline/lifecycle.h"
#include "pipeline/target.h"
#include "pipeline/trash.h"
#include "queue/cancel.h"
#include "queue/staging.h"
#include "storage/location.h"

namespace weir::api {
namespace {

using pipeline::erased_mark;
using pipeline::Traces;

/// A column of the state whose text may quote rows.
struct Quoting {
  enum class Form { message, condition, lines, json };

  const char* table;
  const char* column;
  const char* rows;  // Those that belong to the pipeline whose folded name is $1.
  Form form = Form::message;
};

constexpr const char* by_name = "folded_pipeline = $1";
constexpr const char* by_run = "run_id IN (SELECT id FROM runs WHERE folded_pipeline = $1)";
constexpr const char* by_target = "lower(pipeline) = $1";
constexpr const char* by_tap =
    "folded_name IN (SELECT folded_name FROM tap_runs WHERE lower(pipeline) = $1)";
constexpr const char* by_resource =
    "lower(resource_name) IN (SELECT folded_name FROM tap_runs WHERE lower(pipeline) = $1 UNION "
    "SELECT $1 UNION SELECT '')";

const std::vector<Quoting>& quoting_columns() {
  using enum Quoting::Form;
  static const std::vector<Quoting> columns = {
      {"runs", "error", by_name},
      {"runs", "fix", by_name},
      {"runs", "quality", by_name, json},
      {"runs", "source", "folded_pipeline = $1 AND mode = 'delete'", condition},
      {"run_events", "description", by_run},
      {"uploads", "result", by_name, json},
      {"notifications", "body", "$1 <> ''", json},
      {"tap_runs", "logs", by_target, lines},
      {"tap_runs", "error", by_target, lines},
      {"tap_file_notes", "reason", by_tap},
      {"audit_log", "message", by_resource},
      {"audit_log", "details", by_resource, json}};
  return columns;
}

/// The other members of a document are names, ids and states, which its readers rely on.
void redact_json(Json& json, std::string_view key, const Traces& traces) {
  constexpr std::array<std::string_view, 9> messages = {
      "error", "fix", "warnings", "notes", "message", "description", "reason", "logs", "sql"};
  if (json.is_structured()) {
    for (auto item = json.begin(); item != json.end(); ++item)
      redact_json(*item, json.is_object() ? std::string_view(item.key()) : key, traces);
  } else if (json.is_string()) {
    const auto& text = json.get_ref<const std::string&>();
    if (key == "row" ? traces.in_row(text)
                     : std::ranges::contains(messages, key) && traces.in_message(text))
      json = erased_mark;
  }
}

std::string redacted(const std::string& text, Quoting::Form form, const Traces& traces) {
  if (form == Quoting::Form::json) {
    const Json before = parse_json(text).value_or(Json());
    Json after = before;
    redact_json(after, "", traces);
    return after == before ? text : to_text(after);
  }
  std::vector<std::string> parts =
      form == Quoting::Form::lines ? split(text, '\n') : std::vector{text};
  for (std::string& part : parts) {
    if (form == Quoting::Form::condition ? traces.in_row(part) : traces.in_message(part))
      part = erased_mark;
  }
  return join(parts, "\n");
}

Result<int64_t> redact_state(const pipeline::Context& context, const std::string& pipeline,
                             const Traces& traces) {
  int64_t count = 0;
  const std::string name = unicode_lower(pipeline);
  for (const auto& [table, column, rows, form] : quoting_columns()) {
    const std::string update =
        fmt("UPDATE {} SET {} = $3 WHERE {} AND {} = $2", table, column, rows, column);
    for (const state::Row& row : WEIR_TRY(context.database.query(
             fmt("SELECT DISTINCT {} FROM {} WHERE {} AND {} <> ''", column, table, rows, column),
             {name}))) {
      WEIR_TRY(context.cancellation.check());
      if (const std::string text = redacted(row.text(0), form, traces); text != row.text(0))
        count += WEIR_TRY(context.database.execute(update, {name, row.text(0), text}));
    }
  }
  return count;
}

Result<Traces> find_traces(const pipeline::Context& context, const pipeline::Definition& definition,
                           const std::set<std::string>& literals, const std::string& condition) {
  const auto scratch = WEIR_TRY(Scratch::create(context.settings.temporary_folder));
  const auto destination = WEIR_TRY(pipeline::open_destination(context, definition));
  const auto values =
      WEIR_TRY(WEIR_TRY(destination->editor())->values_only_in(condition, literals, *scratch));
  // A number may be the key of those rows, and some other row's amount.
  std::set<std::string> named = literals;
  std::erase_if(named, [&](const std::string& text) {
    return !values.contains(text) && !parse_integer(text);
  });
  return Traces(values, named);
}

std::vector<pipeline::Leftover> outside_the_table(const pipeline::Context& context) {
  std::vector<pipeline::Leftover> leftovers = {
      {"backups of the state, and copies of the store",
       "Make a new backup with `weir state backup`, and delete the older ones."},
      {"the files and sources that the rows came from, and what was sent to webhooks or printed",
       "Remove the rows there too, or a later load may bring them back."}};
  if (!storage::local_path(context.settings.store))
    leftovers.push_back(pipeline::bucket_versions(context.settings.store));
  if (context.database.dialect().shared)
    leftovers.push_back({"PostgreSQL's write-ahead log, its archive and its replicas",
                         "Run `CHECKPOINT`, and let the archive's retention pass."});
  return leftovers;
}

Result<Erasure> erase(const pipeline::Context& context, const pipeline::DeleteRequest& request,
                      const std::set<std::string>& literals) {
  const auto definition =
      WEIR_TRY(pipeline::DefinitionStore(context.database).get(request.pipeline));
  const std::string& name = definition.name;
  WEIR_TRY(
      within("a waiting upload may hold the values", queue::require_no_uploads(context, name)));
  const Traces traces = WEIR_TRY(find_traces(context, definition, literals, request.condition));
  Erasure erasure;
  const auto redact = [&]() -> Status {
    erasure.rejects += WEIR_TRY(pipeline::erase_rejects(context, name, traces));
    erasure.texts += WEIR_TRY(redact_state(context, name, traces));
    return {};
  };
  // Before the rows go, since a repeat could then no longer tell what their values were.
  WEIR_TRY(redact());
  erasure.run = WEIR_TRY(pipeline::delete_rows(context, request)).run;
  WEIR_TRY(redact());
  if (erasure.run.error) return fail(*erasure.run.error);
  WEIR_TRY(pipeline::maintain_table(
      context, name, [&](pipeline::Destination& table) -> Result<pipeline::Upkeep> {
        erasure.leftovers = WEIR_TRY(WEIR_TRY(table.editor())->forget_history());
        WEIR_TRY(pipeline::purge_trash(context, name, INT64_MAX));
        return pipeline::Upkeep{};
      }));
  WEIR_TRY(queue::remove_orphaned_uploads(context));
  std::set<std::string> tables = {"run_intents"};
  for (const Quoting& column : quoting_columns()) tables.insert(column.table);
  WEIR_TRY(context.database.reclaim({tables.begin(), tables.end()}));
  erasure.leftovers.append_range(outside_the_table(context));
  return erasure;
}

}  // namespace

Result<Erasure> erase_rows(const pipeline::Context& context,
                           const pipeline::DeleteRequest& request) {
  const std::set<std::string> literals = pipeline::literals_in(request.condition);
  // The error goes into the audit log.
  return erase(context, request, literals).transform_error([&](Error error) {
    for (const std::string& literal : literals) {
      if (literal.size() >= 4) error.message = replace_all(error.message, literal, erased_mark);
    }
    return error;
  });
}

}  // namespace weir::api
