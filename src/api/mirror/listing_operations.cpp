#include <algorithm>

#include "api/mirror/operations.h"
#include "api/reply_text.h"
#include "base/clock.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "discovery/browse/workspaces.h"
#include "mirror/governance/grant_search.h"
#include "mirror/settings.h"
#include "mirror/store/records.h"

namespace weir::api {
namespace {

struct ShownMirror {
  std::string secret;
  mirror::SyncOutcome status = mirror::SyncOutcome::unfinished;
  int64_t tables = 0, volumes = 0, functions = 0, models = 0;
  std::optional<Instant> last_sync_at, last_attempt_at;
  bool stale = false, partial_grants = false;
  std::string message, schedule;
  JsonObject settings;
  WEIR_RECORD("Mirror", secret, one_of(status, mirror::sync_outcome_choices), tables, volumes,
              functions, models, last_sync_at, last_attempt_at, stale, partial_grants,
              unless_empty(message), unless_empty(schedule), settings);

  std::string synced() const {
    return last_sync_at ? short_time(*last_sync_at) + (stale ? " (stale)" : "") : "never";
  }

  std::string text() const {
    std::string text =
        printable(secret) + "\n" + fact("Tables", with_commas(tables)) +
        fact("Also", listed({count_of(volumes, "volume"), count_of(functions, "function"),
                             count_of(models, "model")})) +
        fact("Grants", partial_grants ? "partial; `weir grants` says why" : "") +
        fact("Synced", synced()) + fact("Status", to_string(status));
    for (const std::string& line : split(message, '\n')) text += fact("", line);
    text += "\nSettings, as --config takes them:\n";
    for (const auto& [key, value] : settings.members.items())
      text += fmt("  {}: {}\n", key, printable(to_text(value)));
    return text;
  }
};

struct MirrorList {
  std::vector<ShownMirror> mirrors;
  WEIR_RECORD("", mirrors);

  std::string text() const {
    if (mirrors.empty())
      return fmt("No mirrors yet. Make one with `{} sync SECRET`.\n", own_command());
    TextTable table(
        {{"Secret"}, {"Tables", true}, {"Last sync (UTC)"}, {"Last attempt"}, {"Schedule"}});
    for (const ShownMirror& each : mirrors) {
      table.add({each.secret, with_commas(each.tables), each.synced(),
                 std::string(to_string(each.status)), each.schedule});
    }
    return table.take_text();
  }
};

Result<ShownMirror> shown_mirror(const Call& call, const mirror::MirrorStatus& status) {
  const auto instant = [](int64_t ms) { return Instant{ms}; };
  // Settings that cannot be read must not hide the mirror; a sync reports them.
  const auto settings = mirror::parse_settings(status.settings).value_or(mirror::MirrorSettings());
  ShownMirror shown{.secret = status.secret,
                    .status = status.outcome,
                    .last_sync_at = status.succeeded_ms.transform(instant),
                    .last_attempt_at = status.attempted_ms.transform(instant),
                    .stale = discovery::is_too_old(status.succeeded_ms, call.context.settings) ||
                             !discovery::speaks_for_its_secret(call.context, status),
                    .schedule = settings.schedule,
                    .settings = {to_json(settings)}};
  if (!settings.sink.secret.empty() && !call.may_read_secret(settings.sink.secret))
    shown.settings.members["sink"].erase("secret");
  if (!has_same_credentials(call, status)) {
    // The last sync's own message may name objects.
    shown.message = "The secret has other credentials, with which no sync has signed in yet.";
    return shown;
  }
  shown.message = status.message;
  const mirror::Mirror source(call.context.database, status.secret);
  auto counts = WEIR_TRY(source.count_objects());
  shown.tables = counts[ObjectKind::table];
  shown.volumes = counts[ObjectKind::volume];
  shown.functions = counts[ObjectKind::function];
  shown.models = counts[ObjectKind::model];
  shown.partial_grants = !WEIR_TRY(catalogs_with_partial_grants(source)).empty();
  return shown;
}

Result<MirrorList> list_mirrors(const Call& call) {
  MirrorList list;
  for (const mirror::MirrorStatus& status : WEIR_TRY(mirror::list_mirrors(call.context.database))) {
    if (call.may_read_secret(status.secret) &&
        call.caller.grants.allows("metadata:read", {.secret = status.secret}))
      list.mirrors.push_back(WEIR_TRY(shown_mirror(call, status)));
  }
  return list;
}

Result<ShownMirror> show_mirror(const Call& call) {
  const mirror::Mirror source(call.context.database, call.input["secret"].text());
  return shown_mirror(call, WEIR_TRY(source.required_status()));
}

struct ListedFolder : mirror::ObjectRecord {
  int64_t table_count = 0;
  WEIR_RECORD("MirroredFolder", name, comment, owner, properties, tags, unless_empty(type),
              unless_empty(location), table_count);
};

struct ListedObject : mirror::ObjectRecord {
  int64_t column_count = 0;
  bool visible = true;
  WEIR_RECORD("ListedObject", one_of(kind, mirror::object_kind_choices), name, full_name,
              renamed("tableType", type), comment, owner, tags, column_count, visible);
};

/// One of the lists is set.
struct MirrorContents {
  std::optional<std::vector<ListedFolder>> catalogs, schemas;
  std::optional<std::vector<ListedObject>> tables, objects;
  std::optional<std::string> next_cursor;
  WEIR_RECORD("", unless_empty(catalogs), unless_empty(schemas), unless_empty(tables),
              unless_empty(objects), next_cursor);

  std::string text() const {
    constexpr size_t longest_cell = 70;
    const bool has_folders = catalogs || schemas;
    const char* parts = tables ? "Columns" : "Parameters";
    TextTable table({{"Name"}, {has_folders ? "Tables" : parts, true}, {"Owner"}, {"Comment"}},
                    longest_cell);
    for (const ListedFolder& each :
         (catalogs ? catalogs : schemas).value_or(std::vector<ListedFolder>()))
      table.add({each.name, with_commas(each.table_count), each.owner, each.comment.value_or("")});
    for (const ListedObject& each :
         (tables ? tables : objects).value_or(std::vector<ListedObject>())) {
      table.add({each.name + (each.visible ? "" : " (no longer seen)"),
                 with_commas(each.column_count), each.owner, each.comment.value_or("")});
    }
    if (table.held_rows() == 0) return "Nothing is mirrored there.\n";
    if (!next_cursor) return table.take_text();
    return table.take_text() +
           fmt("\nThere are more. Go on with --cursor {}\n", shell_word(printable(*next_cursor)));
  }
};

/// Requires one item more than `limit` where there are more.
template <class Item>
std::vector<Item> page_of(std::vector<Item> items, int64_t limit, MirrorContents& contents) {
  if (std::ssize(items) <= limit) return items;
  items.pop_back();
  contents.next_cursor = items.back().name;
  return items;
}

Result<MirrorContents> list_contents(const Call& call) {
  const mirror::Mirror source = WEIR_TRY(mirror_of(call));
  const TableName place{unicode_lower(call.input["catalog"].text_or("")),
                        unicode_lower(call.input["schema"].text_or(""))};
  const ObjectKind kind = kind_of(call).value_or(ObjectKind::table);
  if (place.catalog.empty() && !place.schema.empty())
    return fail(ErrorKind::usage, "a schema needs its catalog", "Name the catalog too.");
  if (place.schema.empty() && kind != ObjectKind::table)
    return fail(ErrorKind::usage, "a kind needs its schema", "Name the catalog and the schema.");
  if (!place.catalog.empty() && WEIR_TRY(source.objects_named(place)).empty()) {
    return fail(ErrorKind::not_found,
                fmt("the mirror has no {} {}", place.schema.empty() ? "catalog" : "schema",
                    in_quotes(full_name(place))),
                "List the level above to see what it has.");
  }
  const int64_t limit = page_limit(call);
  const mirror::NameRange range{call.input["cursor"].text_or(""), limit + 1};
  MirrorContents contents;
  if (place.schema.empty()) {
    const auto folders =
        each_of(WEIR_TRY(place.catalog.empty() ? source.catalogs(range)
                                               : source.schemas(place.catalog, range)),
                [](const mirror::CountedFolder& each) {
                  return ListedFolder{mirror::object_record(each.folder), each.tables};
                });
    (place.catalog.empty() ? contents.catalogs : contents.schemas) =
        page_of(folders, limit, contents);
  } else {
    const auto objects = each_of(
        WEIR_TRY(source.objects_in(kind, place, range)), [](const mirror::MirroredObject& each) {
          return ListedObject{mirror::object_record(each.object), std::ssize(each.object.columns),
                              each.visible};
        });
    (kind == ObjectKind::table ? contents.tables : contents.objects) =
        page_of(objects, limit, contents);
  }
  return contents;
}

Result<mirror::TableRecord> get_mirrored_table(const Call& call) {
  const TableName name = WEIR_TRY(mirror::parse_table_name(call.input["table"].text()));
  const auto found = WEIR_TRY(WEIR_TRY(mirror_of(call)).table(name));
  if (found && found->visible) return mirror::table_record(found->object);
  return fail(ErrorKind::not_found, fmt("the mirror has no table {}", in_quotes(name.qualified())),
              "If it is new, sync the mirror.");
}

struct DescribedObject : mirror::ObjectRecord {
  WEIR_RECORD("", members_of<mirror::ObjectRecord>(*this));

  std::string text() const {
    const auto given =
        each_of(parameters, [](const auto& each) { return each.name + " " + each.type; });
    return printable(fmt("{}  ({})", full_name, to_string(kind))) + "\n" +
           fact("About", comment.value_or("")) + fact("Owner", owner) + fact("Type", type) +
           fact("Tags", tag_list(tags)) + fact("Location", location) +
           fact("Takes", join(given, ", ")) + fact("Returns", returns) +
           fact("Body", definition.value_or(""));
  }
};

Result<DescribedObject> get_mirrored_object(const Call& call) {
  const TableName name = WEIR_TRY(mirror::parse_object_name(call.input["name"].text()));
  const std::optional<ObjectKind> kind = kind_of(call);
  for (const CatalogObject& object : WEIR_TRY(WEIR_TRY(mirror_of(call)).objects_named(name))) {
    if (object.kind != ObjectKind::table && kind.value_or(object.kind) == object.kind)
      return DescribedObject{mirror::object_record(object)};
  }
  return fail(ErrorKind::not_found,
              fmt("the mirror has no {} {}",
                  kind ? to_string(*kind) : "catalog, schema, volume, function or model",
                  in_quotes(full_name(name))),
              "For a table, use `weir describe` or describe_table. If it is new, sync the mirror.");
}

}  // namespace

std::vector<Operation> mirror_listing_operations() {
  using enum ParameterKind;
  return {
      {.command = "mirror list",
       .summary = "List the mirrors, and how their last syncs went",
       .capability = "metadata:read",
       .route = "GET /api/v1/mirrors",
       .tool = "list_mirrors",
       .handler = list_mirrors,
       .guidance = "A mirror is a local copy of the Unity Catalog metadata that one secret sees. "
                   "Start here for the secret that list_mirror_contents and list_changes need, and "
                   "to see how fresh their answers are.",
       .checks_scopes = true},
      {.command = "mirror show",
       .summary = "Show a mirror's state and settings",
       .parameters = {mirror_parameter()},
       .capability = "metadata:read",
       .route = "GET /api/v1/mirrors/{secret}",
       .handler = show_mirror},
      {.command = "mirror contents",
       .summary = "List a mirror's catalogs, a catalog's schemas, or a schema's objects",
       .parameters = {mirror_parameter(),
                      {"catalog", text, "CATALOG", "List this catalog's schemas"},
                      {"schema", text, "SCHEMA", "With a catalog, list this schema's tables"},
                      {.name = "kind",
                       .spelling = "--kind KIND",
                       .help = "What to list of a schema; tables by default",
                       .choices = {"table", "volume", "function", "model"}},
                      {"cursor", text, "--cursor CURSOR", "The nextCursor of the page before"},
                      page_limit_parameter()},
       .capability = "metadata:read",
       .route = "GET /api/v1/mirrors/{secret}/contents",
       .tool = "list_mirror_contents",
       .handler = list_contents,
       .guidance =
           "It answers at once and wakes no warehouse. Names come in order; while nextCursor "
           "is not null, pass it as cursor for more. To look for a table by its meaning use "
           "find_data, and for one table's columns describe_table."},
      {.summary = "Get one table as the mirror has it",
       .parameters = {mirror_parameter(), {"table", text, "", "Its catalog.schema.table", true}},
       .capability = "metadata:read",
       .route = "GET /api/v1/mirrors/{secret}/table",
       .handler = get_mirrored_table},
      {.command = "mirror object",
       .summary = "Show a mirrored volume, function, model, schema or catalog",
       .parameters = {mirror_parameter(),
                      {"name", text, "NAME", "Its full name", true},
                      {.name = "kind",
                       .spelling = "--kind KIND",
                       .help = "Where several objects have the name",
                       .choices = {"volume", "function", "model", "schema", "catalog"}}},
       .capability = "metadata:read",
       .route = "GET /api/v1/mirrors/{secret}/object",
       .tool = "describe_object",
       .handler = get_mirrored_object,
       .guidance = "It gives a volume's location, or a function's parameters and body, and wakes "
                   "no warehouse. For a table or a view use describe_table, and for who may use it "
                   "list_grants."},
  };
}

}  // namespace weir::api
