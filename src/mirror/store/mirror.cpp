#include "mirror/store/mirror.h"

#include <algorithm>
#include <map>

#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "mirror/store/records.h"

namespace weir::mirror {
namespace {

// The `|| ''` keeps SQLite from choosing the index on presence over a far narrower one.
constexpr const char* is_mirrored = "t.presence || '' IN ('live', 'withheld')";
constexpr const char* status_query = R"sql(
  SELECT mirror, succeeded_at, attempted_at, outcome, message, settings, source, identity_hash
  FROM mirrors)sql";

constexpr std::array<std::string_view, 4> presence_names = {"live", "withheld", "deleted",
                                                            "hidden"};
constexpr std::array<std::string_view, 4> outcome_names = {"success", "warning", "error",
                                                           "unfinished"};

/// A name that is not among the four counts as the last.
size_t index_among(const std::array<std::string_view, 4>& names, std::string_view name) {
  return static_cast<size_t>(std::find(names.begin(), names.end() - 1, name) - names.begin());
}

MirrorStatus to_status(const state::Row& row) {
  return {row.text(0),          row.maybe_integer(1),
          row.maybe_integer(2), static_cast<SyncOutcome>(index_among(outcome_names, row.text(3))),
          row.text(4),          row.text(5),
          row.text(6),          row.text(7)};
}

/// From rows of catalog, schema, document and count.
Result<std::vector<CountedFolder>> to_folders(const std::vector<state::Row>& rows) {
  std::vector<CountedFolder> folders;
  folders.reserve(rows.size());
  for (const state::Row& row : rows) {
    CatalogObject folder = WEIR_TRY(from_document(row.text(2)));
    folder.name = {row.text(0), row.text(1)};
    folder.kind = folder.name.schema.empty() ? ObjectKind::catalog : ObjectKind::schema;
    folders.push_back({std::move(folder), row.integer(3)});
  }
  return folders;
}

}  // namespace

std::string_view to_string(SyncOutcome outcome) {
  return outcome_names.at(static_cast<size_t>(outcome));
}

std::string_view to_string(Presence presence) {
  return presence_names.at(static_cast<size_t>(presence));
}

Presence parse_presence(std::string_view text) {
  return static_cast<Presence>(index_among(presence_names, text));
}

Result<TableName> parse_object_name(std::string_view text) {
  std::vector<std::string> parts = split(unicode_lower(trim(text)), '.');
  for (std::string& part : parts) {
    if (part.size() > 2 && part.starts_with('`') && part.ends_with('`'))
      part = replace_all(part.substr(1, part.size() - 2), "``", "`");
  }
  if (parts.empty() || parts.size() > 3 || std::ranges::contains(parts, "")) {
    return fail(ErrorKind::invalid, fmt("{} is not the full name of an object", in_quotes(text)),
                "Write it as CATALOG, CATALOG.SCHEMA or CATALOG.SCHEMA.NAME.");
  }
  parts.resize(3);
  return TableName{parts[0], parts[1], parts[2]};
}

Result<TableName> parse_table_name(std::string_view text) {
  if (auto name = parse_object_name(text); name && !name->table.empty()) return name;
  return fail(ErrorKind::invalid, fmt("{} is not the full name of a table", in_quotes(text)),
              "Write it as CATALOG.SCHEMA.TABLE.");
}

std::string source_of(const WorkspaceAccess& access) {
  std::string who = access.oauth ? access.oauth->id : access.token;
  if (!access.sign_ins.empty()) {
    who = join(access.sign_ins, " ");
    for (const char* name : {"clientId", "azureClientId", "configProfile", "googleServiceAccount",
                             "googleCredentials"}) {
      if (access.fields.contains(name)) who += fmt(" {}={}", name, access.fields.at(name));
    }
  }
  return sha256(fmt("{} {} {}", access.base_url, access.workspace_id, who));
}

bool MirrorStatus::is_of(const WorkspaceAccess& access) const {
  return source.empty() || source == source_of(access);
}

Result<std::vector<MirrorStatus>> list_mirrors(state::Database& database) {
  std::vector<MirrorStatus> mirrors;
  for (const state::Row& row : WEIR_TRY(database.query(fmt("{} ORDER BY mirror", status_query))))
    mirrors.push_back(to_status(row));
  return mirrors;
}

Result<std::optional<MirrorStatus>> Mirror::status() const {
  return WEIR_TRY(database_.query_first(fmt("{} WHERE mirror = $1", status_query), {secret_}))
      .transform(to_status);
}

Result<MirrorStatus> Mirror::required_status() const {
  if (auto found = WEIR_TRY(status())) return *std::move(found);
  return fail(ErrorKind::not_found, fmt("the secret {} has no mirror", in_quotes(secret_)),
              fmt("Make one with `weir sync {}`.", shell_word(secret_)));
}

Result<std::map<ObjectKind, int64_t>> Mirror::count_objects() const {
  constexpr const char* sql = R"sql(
    SELECT kind, count(*) FROM mirror_objects WHERE mirror = $1 AND presence IN ('live', 'withheld')
    GROUP BY presence, kind)sql";
  std::map<ObjectKind, int64_t> counts;
  for (const state::Row& row : WEIR_TRY(database_.query(sql, {secret_})))
    counts[parse_object_kind(row.text(0)).value_or(ObjectKind::table)] += row.integer(1);
  return counts;
}

Result<int64_t> Mirror::count_tables() const {
  return WEIR_TRY(count_objects())[ObjectKind::table];
}

Result<Directory> Mirror::directory() const {
  const auto row =
      WEIR_TRY(database_.query_first("SELECT directory FROM mirrors WHERE mirror = $1", {secret_}));
  const JsonReader in = WEIR_TRY(JsonReader::parse(row ? row->text(0) : "{}"));
  Directory directory{.viewer = in["viewer"].text_or(""),
                      .metastore_owner = in["metastoreOwner"].text_or("")};
  directory.viewer_groups.insert_range(in["viewerGroups"].texts());
  for (const JsonReader& group : in["groups"].items())
    directory.members[group["name"].text()].insert_range(group["members"].texts());
  return in.finish(std::move(directory));
}

Result<std::vector<MirroredObject>> Mirror::select(const std::string& rest,
                                                   state::Parameters parameters) const {
  parameters.insert(parameters.begin(), secret_);
  const auto rows = WEIR_TRY(database_.query(fmt(R"sql(
    SELECT t.id, t.catalog_name, t.schema_name, t.name, t.object_id, t.object_type, t.presence,
      d.document, t.kind
    FROM mirror_objects t JOIN mirror_documents d ON d.id = t.id
    WHERE {} AND {})sql",
                                                 is_mirrored, rest),
                                             parameters));
  std::vector<MirroredObject> objects;
  objects.reserve(rows.size());
  for (const state::Row& row : rows) {
    CatalogObject object = WEIR_TRY(from_document(row.text(7)));
    object.name = {row.text(1), row.text(2), row.text(3)};
    object.id = row.text(4);
    object.type = row.text(5);
    object.kind = parse_object_kind(row.text(8)).value_or(ObjectKind::table);
    objects.push_back({row.integer(0), std::move(object), row.text(6) == "live"});
  }
  return objects;
}

Result<std::optional<MirroredObject>> Mirror::object(ObjectKind kind, const TableName& name) const {
  if (kind >= ObjectKind::table) {
    auto found = WEIR_TRY(select(R"sql(
      t.mirror = $1 AND t.catalog_name = $2 AND t.schema_name = $3 AND t.name = $4
      AND t.kind = $5)sql",
                                 {name.catalog, name.schema, name.table, to_string(kind)}));
    if (found.empty()) return std::nullopt;
    return std::move(found.front());
  }
  constexpr const char* sql = R"sql(
    SELECT name, '', document, 0 FROM mirror_catalogs WHERE mirror = $1 AND name = $2 AND $3 = ''
    UNION ALL SELECT catalog_name, name, document, 0 FROM mirror_schemas
    WHERE mirror = $1 AND catalog_name = $2 AND name = $3)sql";
  auto found =
      WEIR_TRY(to_folders(WEIR_TRY(database_.query(sql, {secret_, name.catalog, name.schema}))));
  if (found.empty()) return std::nullopt;
  return MirroredObject{0, std::move(found.front().folder)};
}

Result<std::vector<CatalogObject>> Mirror::objects_named(const TableName& name) const {
  std::vector<ObjectKind> kinds(schema_member_kinds.begin(), schema_member_kinds.end());
  if (name.table.empty()) kinds = {name.schema.empty() ? ObjectKind::catalog : ObjectKind::schema};
  std::vector<CatalogObject> objects;
  for (const ObjectKind kind : kinds) {
    if (auto found = WEIR_TRY(object(kind, name)); found && found->visible)
      objects.push_back(std::move(found->object));
  }
  return objects;
}

Result<std::vector<MirroredObject>> Mirror::tables(const std::vector<TableName>& names) const {
  std::vector<MirroredObject> found;
  for (const TableName& name : names) {
    if (auto one = WEIR_TRY(table(name))) found.push_back(*std::move(one));
  }
  return found;
}

Result<std::vector<MirroredObject>> Mirror::objects_at(const std::vector<int64_t>& rows) const {
  if (rows.empty()) return {};
  std::vector<std::string> numbers;
  std::map<int64_t, size_t> places;
  for (const int64_t row : rows) {
    if (places.emplace(row, places.size()).second) numbers.push_back(std::to_string(row));
  }
  auto found =
      WEIR_TRY(select(fmt("t.mirror || '' = $1 AND t.id IN ({})", join(numbers, ",")), {}));
  std::ranges::sort(found, {}, [&](const MirroredObject& each) { return places.at(each.row); });
  return found;
}

Result<std::vector<MirroredObject>> Mirror::children(const TableName& parent, int64_t limit) const {
  return select(R"sql(
    t.id IN (SELECT child FROM mirror_references WHERE mirror = $1 AND parent = $2)
    AND t.presence = 'live' ORDER BY t.id LIMIT $3)sql",
                {parent.qualified(), limit});
}

Result<std::vector<CountedFolder>> Mirror::catalogs(const NameRange& range) const {
  return to_folders(WEIR_TRY(database_.query(R"sql(
    SELECT c.name, '', c.document, (SELECT count(*) FROM mirror_objects t WHERE t.mirror = c.mirror
      AND t.presence IN ('live', 'withheld') AND t.kind = 'table' AND t.catalog_name = c.name)
    FROM mirror_catalogs c WHERE c.mirror = $1 AND c.name > $2 ORDER BY c.name LIMIT $3)sql",
                                             {secret_, range.after, range.limit})));
}

Result<std::vector<CountedFolder>> Mirror::schemas(const std::string& catalog,
                                                   const NameRange& range) const {
  const std::string sql = fmt(R"sql(
    SELECT s.catalog_name, s.name, s.document, (SELECT count(*) FROM mirror_objects t
      WHERE t.mirror = s.mirror AND t.catalog_name = s.catalog_name AND t.schema_name = s.name
      AND t.kind = 'table' AND {})
    FROM mirror_schemas s WHERE s.mirror = $1 AND s.catalog_name = $2 AND s.name > $3
    ORDER BY s.name LIMIT $4)sql",
                              is_mirrored);
  return to_folders(WEIR_TRY(database_.query(sql, {secret_, catalog, range.after, range.limit})));
}

Result<std::vector<MirroredObject>> Mirror::objects_in(ObjectKind kind, const TableName& schema,
                                                       const NameRange& range) const {
  return select(R"sql(
    t.mirror = $1 AND t.catalog_name = $2 AND t.schema_name = $3 AND t.name > $4 AND t.kind = $5
    ORDER BY t.name LIMIT $6)sql",
                {schema.catalog, schema.schema, range.after, to_string(kind), range.limit});
}

Status Mirror::each_object(ObjectKind kind, const std::function<Status(const MirroredObject&)>& use,
                           const std::string& tag) const {
  if (kind < ObjectKind::table) {
    for (CountedFolder& catalog : WEIR_TRY(catalogs({}))) {
      for (CountedFolder& each : kind == ObjectKind::catalog
                                     ? std::vector{catalog}
                                     : WEIR_TRY(schemas(catalog.folder.name.catalog, {})))
        WEIR_TRY(use({0, std::move(each.folder)}));
    }
    return {};
  }
  const std::string quoted_tag = tag.empty() ? "" : to_text(Json(tag));
  for (TableName after;;) {
    const auto batch =
        WEIR_TRY(select(R"sql(
          t.mirror = $1 AND (t.catalog_name, t.schema_name, t.name) > ($2, $3, $4) AND t.kind = $5
          AND ($6 = '' OR replace(d.document, $6, '') <> d.document)
          ORDER BY t.catalog_name, t.schema_name, t.name LIMIT 200)sql",
                        {after.catalog, after.schema, after.table, to_string(kind), quoted_tag}));
    if (batch.empty()) return {};
    for (const MirroredObject& each : batch) WEIR_TRY(use(each));
    after = batch.back().object.name;
  }
}

Result<std::vector<CatalogEdge>> Mirror::edges(const std::string& table, Direction direction,
                                               bool of_columns) const {
  const std::string sql = fmt(R"sql(
    SELECT source_table, source_column, target_table, target_column, seen_at FROM mirror_lineage
    WHERE mirror = $1 AND {} = $2 AND target_column {} '' ORDER BY source_table || '', 3, 2, 4)sql",
                              direction == Direction::upstream ? "target_table" : "source_table",
                              of_columns ? "<>" : "=");
  std::vector<CatalogEdge> found;
  std::map<std::string, bool> unseen;
  for (const state::Row& row : WEIR_TRY(database_.query(sql, {secret_, table}))) {
    const std::string far = row.text(direction == Direction::upstream ? 0 : 2);
    if (const auto name = parse_table_name(far); name && !unseen.contains(far)) {
      const auto presence = WEIR_TRY(presence_of(*name));
      unseen[far] = presence == Presence::hidden || presence == Presence::withheld;
    }
    if (!unseen[far])
      found.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.integer(4)});
  }
  return found;
}

Result<std::optional<Presence>> Mirror::presence_of(const TableName& table) const {
  constexpr const char* sql = R"sql(
    SELECT presence FROM mirror_objects
    WHERE mirror = $1 AND catalog_name = $2 AND schema_name = $3 AND name = $4 AND kind = 'table'
    ORDER BY presence = 'live' DESC, last_change DESC LIMIT 1)sql";
  return WEIR_TRY(database_.query_first(sql, {secret_, table.catalog, table.schema, table.table}))
      .transform([](const state::Row& row) { return parse_presence(row.text(0)); });
}

Result<std::vector<CatalogEdge>> Mirror::table_edges(const std::string& table,
                                                     Direction direction) const {
  return edges(table, direction, false);
}

Result<std::vector<CatalogEdge>> Mirror::column_edges(const std::string& table,
                                                      Direction direction) const {
  return edges(table, direction, true);
}

}  // namespace weir::mirror
