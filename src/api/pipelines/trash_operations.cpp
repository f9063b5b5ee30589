#include "api/pipelines/operations.h"
#include "api/reply_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/trash.h"

namespace weir::api {
namespace {

struct ShownEntry {
  std::string id, pipeline, reason;
  Instant trashed_at, expires_at;
  int64_t file_count = 0;
  WEIR_RECORD("TrashEntry", id, pipeline, one_of(reason, "delete|reset|deleteBeforeWrite|restore"),
              trashed_at, expires_at, file_count);

  std::string text() const {
    return fmt("Restored {} as it was at {}, with {}.\n", printable(pipeline),
               short_time(trashed_at), count_of(file_count, "file"));
  }
};

struct TrashList {
  std::vector<ShownEntry> entries;
  WEIR_RECORD("", entries);

  std::string text() const {
    if (entries.empty()) return "The trash is empty.\n";
    TextTable list({{"Id"}, {"Pipeline"}, {"By"}, {"At (UTC)"}, {"Kept until"}, {"Files", true}});
    for (const ShownEntry& one : entries)
      list.add({one.id.substr(0, 8), one.pipeline, one.reason, short_time(one.trashed_at),
                short_time(one.expires_at), with_commas(one.file_count)});
    return list.take_text();
  }
};

struct EmptiedTrash {
  std::string pipeline;
  int64_t removed_entries = 0;
  WEIR_RECORD("", pipeline, removed_entries);

  std::string text() const {
    return fmt("Removed {} of {} for good.\n", count_of(removed_entries, "earlier table"),
               printable(pipeline));
  }
};

ShownEntry shown_entry(const pipeline::TrashEntry& entry) {
  return {entry.id,
          entry.definition.name,
          entry.reason,
          {entry.trashed_ms},
          {entry.trashed_ms + pipeline::trash_life_ms},
          entry.files};
}

Result<TrashList> list_trash(const Call& call) {
  TrashList found;
  for (const pipeline::TrashEntry& entry :
       WEIR_TRY(pipeline::TrashStore(call.context.database).list())) {
    if (call.may_read(entry.definition)) found.entries.push_back(shown_entry(entry));
  }
  return found;
}

Result<ShownEntry> restore_entry(const Call& call) {
  WEIR_TRY(within("restoring may bring back a definition", call.require("pipeline:create")));
  return shown_entry(WEIR_TRY(pipeline::restore_pipeline(
      call.context, call.input["pipeline"].text(), call.input["id"].text_or(""))));
}

Result<EmptiedTrash> empty_trash(const Call& call) {
  const std::string name = call.input["pipeline"].text();
  const auto lease = WEIR_TRY(pipeline::lease_pipeline(call.context, name));
  return EmptiedTrash{name, WEIR_TRY(pipeline::purge_trash(call.context, name, INT64_MAX))};
}

}  // namespace

std::vector<Operation> trash_operations() {
  // It may be gone, or have been another's under the same name, so no scoped grant counts.
  const Parameter name{
      .name = "pipeline", .spelling = "NAME", .help = "The pipeline's name", .required = true};
  return {
      {.command = "trash list",
       .summary = "List the deletes and resets that can still be taken back",
       .capability = "pipeline:read",
       .route = "GET /api/v1/trash",
       .tool = "list_trash",
       .handler = list_trash,
       .guidance = "An entry stays for 7 days. restore_pipeline brings one back.",
       .checks_scopes = true},
      {.command = "trash restore",
       .summary = "Take back a pipeline's delete, reset or deleteBeforeWrite",
       .details = "Its definition, data and remembered files come back as they were. What it has "
                  "loaded since\ngoes to the trash in turn.",
       .parameters = {name,
                      {"id", ParameterKind::text, "--id ID", "Which entry; the newest by default"}},
       .effect = Effect::discards,
       .capability = "pipeline:update",
       .route = "POST /api/v1/trash/restore",
       .tool = "restore_pipeline",
       .handler = restore_entry,
       .guidance = "Rows loaded since then leave the table, and go to the trash in turn.",
       .audit = "pipeline/restore"},
      {.command = "trash empty",
       .summary = "Remove a pipeline's trash for good, to free its space now",
       .parameters = {name},
       .effect = Effect::destroys,
       .capability = "pipeline:delete",
       .route = "DELETE /api/v1/trash",
       .handler = empty_trash,
       .audit = "pipeline/empty-trash"}};
}

}  // namespace weir::api
