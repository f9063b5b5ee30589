#include "api/mirror/operations.h"
#include "base/json.h"
#include "mirror/export/export.h"
#include "mirror/settings.h"
#include "mirror/store/feed.h"

namespace weir::api {
namespace {

Result<Reply> list_changes(const Call& call) {
  mirror::FeedQuery query{.cursor = call.input["since"].text_or(""),
                          .newest_first = call.input["newestFirst"].boolean_or(false),
                          .breaking_only = call.input["breaking"].boolean_or(false),
                          .limit = page_limit(call)};
  if (call.input["table"].present())
    query.table = WEIR_TRY(mirror::parse_table_name(call.input["table"].text()));
  const mirror::FeedPage page = WEIR_TRY(read_feed(WEIR_TRY(mirror_of(call)), query));
  const auto encode = [](const mirror::Change& change) { return to_json(change); };
  return Reply::of({{"changes", json_array(page.changes, encode)},
                    {"nextCursor", page.next_cursor},
                    {"hasMore", page.has_more}});
}

Status write_export(const Call& call, const mirror::Mirror& source) {
  const std::string format = call.input["format"].text_or("jsonl");
  const std::string& secret = source.secret();
  if (equal_ignoring_case(format, "openlineage")) {
    const std::string url = WEIR_TRY(call.context.secrets().workspace(secret)).base_url;
    return export_openlineage(source, url.substr(url.find("//") + 2), call.caller.out);
  }
  if (equal_ignoring_case(format, "openmetadata")) {
    const auto settings =
        WEIR_TRY(mirror::parse_settings(WEIR_TRY(source.required_status()).settings));
    return export_openmetadata(source, settings.sink.service_for(secret), call.caller.out);
  }
  return export_tables(source, call.caller.out);
}

Result<Reply> export_mirror(const Call& call) {
  const mirror::Mirror source = WEIR_TRY(mirror_of(call));
  if (!WEIR_TRY(source.required_status()).succeeded_ms)
    call.context.observer.say(
        "No sync of this mirror has succeeded yet, so tables may be missing.");
  WEIR_TRY(write_export(call, source));
  return Reply::of(Json::object());
}

}  // namespace

std::vector<Operation> mirror_feed_operations() {
  using enum ParameterKind;
  return {
      {.command = "changes",
       .summary = "List what changed in a mirrored catalog",
       .details = "To follow the feed, give each call the nextCursor of the one before.",
       .parameters = {mirror_parameter(),
                      {.name = "since",
                       .spelling = "--since CURSOR",
                       .help = "Go on from the cursor of a change, or a reply's nextCursor",
                       .aliases = {"cursor"}},
                      {"table", text, "--table NAME",
                       "Only this catalog.schema.table, under its earlier names too"},
                      {"breaking", flag, "--breaking",
                       "Only dropped or renamed tables, and dropped or retyped columns"},
                      {"newestFirst", flag, "--newest-first", "Read backwards, from the latest"},
                      page_limit_parameter()},
       .capability = "metadata:read",
       .route = "GET /api/v1/mirrors/{secret}/changes",
       .tool = "list_changes",
       .handler = list_changes,
       .result = fmt("{changes: {}[], nextCursor: string, hasMore: boolean}", mirror::change_shape),
       .guidance =
           "Use it to learn why a query broke or what is new: it gives each changed column, "
           "type, comment, owner, key and tag with its value before and after, as of the "
           "mirror's last sync, and wakes no warehouse. For recent changes set newest_first. "
           "While hasMore is true, pass nextCursor as since for more."},
      {.command = "export",
       .summary = "Print a whole mirror, one JSON document a line",
       .parameters = {mirror_parameter(),
                      {.name = "format",
                       .spelling = "--format FORMAT",
                       .help = "Tables (the default), OpenLineage dataset events, or OpenMetadata "
                               "create requests",
                       .choices = {"jsonl", "openlineage", "openmetadata"}}},
       .capability = "metadata:read",
       .route = "GET /api/v1/mirrors/{secret}/export",
       .handler = export_mirror,
       .result = "string",
       .streams = "application/x-ndjson"},
  };
}

}  // namespace weir::api
