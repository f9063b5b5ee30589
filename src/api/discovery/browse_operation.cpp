#include <array>

#include "api/discovery/operations.h"
#include "api/mirror/operations.h"
#include "api/reply_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "discovery/browse/browse.h"

namespace weir::api {
namespace {

/// Without the backticks around it, if it has any.
std::string unquoted(const std::string& part) {
  if (part.size() < 2 || !part.starts_with('`') || !part.ends_with('`')) return part;
  return replace_all(part.substr(1, part.size() - 2), "``", "`");
}

Result<TableName> place_to_browse(const JsonReader& in) {
  TableName given = {in["catalog"].text_or(""), in["schema"].text_or(""), in["table"].text_or("")};
  const std::string path = in["path"].text_or("");
  if (path.empty()) return given;
  if (given != TableName())
    return fail(ErrorKind::usage, "give either path, or catalog, schema and table");
  std::vector<std::string> parts = split(path, '.');
  if (parts.size() > 3 || std::ranges::contains(parts, "")) {
    return fail(ErrorKind::usage, fmt("{} is not a place in a catalog", in_quotes(path)),
                "Write CATALOG, CATALOG.SCHEMA or CATALOG.SCHEMA.TABLE.");
  }
  parts.resize(3);
  return TableName{unquoted(parts[0]), unquoted(parts[1]), unquoted(parts[2])};
}

/// The member that names a table's pipeline starts with the install's marker.
struct MarkedPipeline {
  std::string weir_pipeline;
  WEIR_RECORD("", unless_empty(weir_pipeline));
};

RawJson<MarkedPipeline> marked_pipeline(const discovery::Listing& listing, const std::string& table,
                                        const std::string& marker) {
  Json json = Json::object();
  const auto tagged = listing.pipelines.find(unicode_lower(table));
  if (tagged != listing.pipelines.end()) json[marker + "Pipeline"] = tagged->second;
  return RawJson<MarkedPipeline>::of(std::move(json));
}

struct BrowsedTable {
  std::string name;
  RawJson<MarkedPipeline> marked;
  WEIR_RECORD("", name, members_of(marked));

  std::string pipeline_name() const {
    for (const auto& [key, value] : read_json<TextMap>(*marked.json)) {
      if (key.ends_with("Pipeline")) return value;
    }
    return {};
  }
};

struct BrowsedColumn {
  std::string name, type, comment;
  WEIR_RECORD("", name, type, unless_empty(comment));
};

struct BrowsedLevel {
  using Level = discovery::Level;

  std::string secret;
  Level level = Level::catalogs;
  std::string catalog, schema, table;
  std::vector<std::string> catalogs, schemas;
  std::vector<BrowsedTable> tables;
  std::vector<BrowsedColumn> columns;
  TextMap tags;
  RawJson<MarkedPipeline> marked;
  std::optional<bool> tags_available;
  bool truncated = false;
  WEIR_RECORD("", secret, one_of(level, "catalogs|schemas|tables|columns"), unless_empty(catalog),
              unless_empty(schema), unless_empty(table),
              only_if(catalogs, level == Level::catalogs),
              only_if(schemas, level == Level::schemas), only_if(tables, level == Level::tables),
              only_if(columns, level == Level::columns), only_if(tags, level == Level::columns),
              members_of(marked), unless_empty(tags_available), truncated);

  std::string entries_text() const {
    if (level < Level::tables) {
      return join(each_of(level == Level::catalogs ? catalogs : schemas,
                          [](const std::string& name) { return printable(name) + "\n"; }),
                  "");
    }
    TextTable rows({{"Column"}, {"Type"}, {"Comment"}}, 100);
    if (level == Level::tables) rows = TextTable({{"Table"}, {"Pipeline"}});
    for (const BrowsedTable& each : tables) rows.add({each.name, each.pipeline_name()});
    for (const BrowsedColumn& each : columns) rows.add({each.name, each.type, each.comment});
    return rows.held_rows() == 0 ? "" : rows.take_text();
  }

  std::string text() const {
    constexpr std::array levels = {"catalogs", "schemas", "tables", "columns"};
    const char* what = levels.at(static_cast<size_t>(level));
    std::string text = entries_text();
    if (text.empty()) return fmt("The secret sees no {} there.\n", what);
    if (!tags.empty()) text += fmt("\nTags: {}\n", printable(tag_list(tags)));
    if (!tags_available.value_or(true))
      text += "Tags are not shown: they take a warehouse, and system.information_schema.\n";
    return truncated ? text + fmt("Only the first 1,000 {} are shown.\n", what) : text;
  }
};

Result<BrowsedLevel> browse_catalog(const Call& call) {
  const JsonReader& in = call.input;
  const std::string name = in["secret"].text();
  const auto secret = WEIR_TRY(discovery::WorkspaceSecret::read(call.context, name));
  if (!secret && call.caller.remote) return fail(no_such_secret());
  if (!secret) {
    return fail(ErrorKind::not_found, fmt("{} is not a Databricks secret", in_quotes(name)),
                "Use one that has a host, and a token or clientId and clientSecret.");
  }
  const discovery::BrowseRequest request{WEIR_TRY(place_to_browse(in)), in["warehouse"].text_or(""),
                                         in["refresh"].boolean_or(false)};
  const discovery::Listing listing = WEIR_TRY(discovery::browse(call.context, *secret, request));

  using enum discovery::Level;
  const std::string& marker = call.context.settings.marker;
  const TableName& place = request.place;
  BrowsedLevel shown{name, listing.level, place.catalog, place.schema, place.table};
  if (listing.level < tables)
    (listing.level == catalogs ? shown.catalogs : shown.schemas) = listing.names;
  if (listing.level >= tables) shown.tags_available = listing.tags_available;
  if (listing.level == tables) {
    shown.tables = each_of(listing.names, [&](const std::string& table) {
      return BrowsedTable{table, marked_pipeline(listing, table, marker)};
    });
  }
  shown.columns = each_of(listing.columns, [](const databricks::ColumnInfo& column) {
    return BrowsedColumn{column.name, column.type, column.comment};
  });
  shown.tags = listing.tags;
  shown.marked = marked_pipeline(listing, place.table, marker);
  shown.truncated = listing.truncated;
  return shown;
}

}  // namespace

Operation browse_operation() {
  using enum ParameterKind;
  return {.command = "browse",
          .summary = "List what a Databricks secret can see, one level at a time",
          .details =
              "Catalogs and schemas are remembered for 5 minutes. A stopped warehouse is "
              "started; with none\nknown, the catalog's REST API answers, without tags.\n\n"
              "Examples:\n  weir browse dbx\n  weir browse dbx main.sales.orders",
          .parameters =
              {{.name = "secret",
                .spelling = "SECRET",
                .help = "A Databricks secret",
                .required = true,
                .names = Names::secret},
               {"path", text, "CATALOG[.SCHEMA[.TABLE]]",
                "What to list the contents of, as one dotted name"},
               {"catalog", text, "", "List this catalog's schemas"},
               {"schema", text, "", "With catalog, list this schema's tables"},
               {"table", text, "", "With catalog and schema, list this table's columns"},
               {"warehouse", text, "--warehouse W",
                "A SQL warehouse's id or HTTP path; by default the secret's, or its pipeline's"},
               {"refresh", flag, "--refresh", "Forget the remembered catalogs and schemas"}},
          .capability = "metadata:read",
          .route = "GET /api/v1/unity-catalog/browse",
          .tool = "browse_unity_catalog",
          .handler = browse_catalog,
          .guidance =
              "Use it to explore a workspace when you have no words to search for; otherwise "
              "find_data is faster. Get the secret's name from list_platform_secrets, and give "
              "only that for catalogs, then add catalog, schema and table in turn. It may start "
              "a warehouse, which can take minutes. A level has at most 1,000 entries.",
          .audit = "unity-catalog/browse"};
}

}  // namespace weir::api
