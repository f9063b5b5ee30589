#include "mirror/store/object_writer.h"

#include <algorithm>

#include "base/assert.h"
#include "base/clock.h"
#include "base/json.h"
#include "mirror/store/diff.h"
#include "mirror/store/references.h"
#include "mirror/store/search_document.h"
#include "search/index.h"

namespace weir::mirror {
namespace {

CatalogObject with_unread_tags(const FetchedObject& fetched, const CatalogObject& before) {
  CatalogObject table = fetched.object;
  if (table.id != before.id) return table;
  if (!fetched.has_own_tags) table.tags = before.tags;
  if (fetched.has_column_tags) return table;
  for (const CatalogColumn& old : before.columns) {
    if (old.tags.empty()) continue;
    const auto column = std::ranges::find(table.columns, old.name, &CatalogColumn::name);
    if (column != table.columns.end()) column->tags = old.tags;
  }
  return table;
}

Change change_of(ChangeKind kind, const CatalogObject& object) {
  return {.kind = kind,
          .object_kind = object.kind,
          .table = full_name(object.name),
          .table_id = object.id,
          .breaking = kind == ChangeKind::deleted};
}

Change change_between(const CatalogObject& before, const CatalogObject& after) {
  const bool is_renamed = before.name != after.name;
  Change change = change_of(is_renamed ? ChangeKind::renamed : ChangeKind::updated, after);
  if (is_renamed) change.previous_name = full_name(before.name);
  change.diff = diff_objects(before, after);
  change.breaking = is_renamed || std::ranges::any_of(change.diff, &Difference::breaking);
  return change;
}

ChangeKind removal_kind(Presence presence) {
  WEIR_ASSERT(presence == Presence::deleted || presence == Presence::hidden);
  return presence == Presence::deleted ? ChangeKind::deleted : ChangeKind::hidden;
}

/// Those that were dropped or retyped. A struct's type shows all its fields.
std::set<std::string> broken_columns(const CatalogObject& before, const CatalogObject& after) {
  std::map<std::string_view, std::string_view> types;
  for (const CatalogColumn& column : after.columns) types[column.name] = column.type;
  std::set<std::string> broken;
  for (const CatalogColumn& column : before.columns) {
    if (types[column.name] != column.type) broken.insert(column.name);
  }
  return broken;
}

Status add_impact(const Mirror& mirror, const TableName& table,
                  const std::set<std::string>& columns, Change& change) {
  if (!change.breaking || change.object_kind != ObjectKind::table) return {};
  change.impact =
      WEIR_TRY(impact_of(mirror, table.qualified(), columns, most_in_impact + 1)).dependents;
  return {};
}

}  // namespace

Result<ObjectWriter> ObjectWriter::begin(const Mirror& mirror, SyncId run) {
  const auto row = WEIR_TRY(mirror.database().query_first(
      "SELECT last_change, succeeded_at FROM mirrors WHERE mirror = $1", {mirror.secret()}));
  if (!row) return fail(ErrorKind::conflict, "the mirror was deleted during its sync");
  return ObjectWriter(mirror, run, row->integer(0), row->maybe_integer(1).has_value());
}

ObjectWriter::ObjectWriter(const Mirror& mirror, SyncId run, int64_t position, bool has_synced)
    : mirror_(mirror),
      database_(mirror.database()),
      run_(run),
      position_(position),
      has_synced_(has_synced),
      time_ms_(now_ms()) {}

Result<ObjectWriter::Match> ObjectWriter::match(const CatalogObject& object) {
  WEIR_ASSERT(object.kind >= ObjectKind::table);
  constexpr const char* select = R"sql(
    SELECT id, catalog_name, schema_name, name, object_type, presence, object_id
    FROM mirror_objects WHERE mirror = $1 AND kind = $2)sql";
  static const std::string sql = fmt(
      "{} AND catalog_name = $3 AND schema_name = $4 AND name = $5 UNION ALL {} AND object_id = $6",
      select, select);
  const TableName& name = object.name;
  const auto id = object.id.empty() ? std::nullopt : std::optional(object.id);
  Match found;
  for (const state::Row& row :
       WEIR_TRY(database_.query(sql, {mirror_.secret(), to_string(object.kind), name.catalog,
                                      name.schema, name.table, id}))) {
    const Saved saved{{row.integer(0),
                       object.kind,
                       {row.text(1), row.text(2), row.text(3)},
                       row.text(4),
                       parse_presence(row.text(5))},
                      row.text(6)};
    if (saved.id == object.id) {
      found.own = saved;
    } else if (saved.known.is_mirrored()) {
      found.holder = saved;
    }
  }
  return found;
}

Result<bool> ObjectWriter::put_if_free(const FetchedObject& fetched) {
  const Match found = WEIR_TRY(match(fetched.object));
  if (found.holder) return false;
  WEIR_TRY(found.own ? update(fetched, *found.own) : insert(fetched));
  return true;
}

Status ObjectWriter::put_displacing(const std::vector<FetchedObject>& objects) {
  Pending pending;
  std::set<std::string> moving;
  for (const FetchedObject& fetched : objects) pending[fetched.object.id] = &fetched;
  for (const FetchedObject& fetched : objects) {
    if (fetched.object.id.empty() || pending.contains(fetched.object.id))
      WEIR_TRY(displace(fetched, pending, moving));
  }
  return {};
}

Status ObjectWriter::displace(const FetchedObject& fetched, Pending& pending,
                              std::set<std::string>& moving) {
  pending.erase(fetched.object.id);
  moving.insert(fetched.object.id);
  auto [own, holder] = WEIR_TRY(match(fetched.object));
  if (holder && pending.contains(holder->id)) {
    WEIR_TRY(displace(*pending.at(holder->id), pending, moving));
  } else if (holder && !moving.contains(holder->id)) {
    // Dropped and made again is one object to those who use it, so it keeps its row.
    if (own) WEIR_TRY(remove(holder->known, Presence::deleted));
    if (!own) own = holder;
  }
  moving.erase(fetched.object.id);
  return own ? update(fetched, *own) : insert(fetched);
}

Status ObjectWriter::insert(const FetchedObject& fetched) {
  const CatalogObject& object = fetched.object;
  const auto inserted = WEIR_TRY(database_.query(
      R"sql(
        INSERT INTO mirror_objects (mirror, kind, catalog_name, schema_name, name, object_id,
          object_type, presence, digest, verified, altered_at, seen_at, seen_run, last_change)
        VALUES ($1, $2, $3, $4, $5, $6, $7, 'live', $8, $9, $10, $11, $12, $13) RETURNING id)sql",
      {mirror_.secret(), to_string(object.kind), object.name.catalog, object.name.schema,
       object.name.table, object.id, object.type, fetched.digest, fetched.is_verified,
       fetched.altered_ms, run_.server_ms, run_.number, position_ + 1}));
  const int64_t row = inserted.front().integer(0);
  WEIR_TRY(database_.execute("INSERT INTO mirror_documents (id, document) VALUES ($1, $2)",
                             {row, to_document(object)}));
  WEIR_TRY(add_references(mirror_, row, object));
  indexed_[row] = search_document(object);
  return record(row, change_of(ChangeKind::created, object));
}

Status ObjectWriter::update(const FetchedObject& fetched, const Saved& saved) {
  const KnownObject& known = saved.known;
  const auto documents =
      WEIR_TRY(database_.query("SELECT document FROM mirror_documents WHERE id = $1", {known.row}));
  CatalogObject before = WEIR_TRY(from_document(documents.at(0).text(0)));
  before.kind = known.kind;
  before.name = known.name;
  before.id = saved.id;
  before.type = known.type;
  const CatalogObject after = with_unread_tags(fetched, before);

  Change change = change_between(before, after);
  if (change.breaking) WEIR_TRY(mark_children_stale(mirror_, before.name));
  if (!known.is_mirrored()) change = change_of(ChangeKind::created, after);
  if (change.kind == ChangeKind::renamed) {
    unindex(known);
    WEIR_TRY(SyncState(mirror_).save_digest(before.name.catalog, before.name.schema, std::nullopt));
    WEIR_TRY(add_impact(mirror_, before.name, {}, change));
  } else if (change.breaking) {
    WEIR_TRY(add_impact(mirror_, before.name, broken_columns(before, after), change));
  }
  const bool is_news = change.kind != ChangeKind::updated || !change.diff.empty();
  if (is_news) WEIR_TRY(record(known.row, change));
  if (is_news || known.presence != Presence::live) indexed_[known.row] = search_document(after);
  if (before != after) {
    WEIR_TRY(database_.execute("UPDATE mirror_documents SET document = $2 WHERE id = $1",
                               {known.row, to_document(after)}));
  }
  if (!known.is_mirrored() || before.keys != after.keys || before.definition || after.definition) {
    // Unchanged keys may be stale, and must stay marked so.
    WEIR_TRY(before.keys == after.keys ? remove_view_sources(mirror_, known.row)
                                       : remove_references(mirror_, known.row));
    WEIR_TRY(add_references(mirror_, known.row, after));
  }
  WEIR_TRY(database_.execute(
      R"sql(
        UPDATE mirror_objects SET catalog_name = $2, schema_name = $3, name = $4, object_id = $5,
          object_type = $6, presence = 'live', digest = $7, verified = $8, altered_at = $9,
          seen_at = $10, seen_run = $11, last_change = COALESCE($12, last_change)
        WHERE id = $1)sql",
      {known.row, after.name.catalog, after.name.schema, after.name.table, after.id, after.type,
       fetched.digest, fetched.is_verified, fetched.altered_ms, run_.server_ms, run_.number,
       is_news ? std::optional(position_) : std::nullopt}));
  return {};
}

Status ObjectWriter::put_keys(const MirroredObject& mirrored, const std::vector<CatalogKey>& keys) {
  WEIR_TRY(mark_fresh(mirror_, mirrored.row));
  if (keys == mirrored.object.keys) return {};
  CatalogObject after = mirrored.object;
  after.keys = keys;
  WEIR_TRY(record(mirrored.row, change_between(mirrored.object, after)));
  WEIR_TRY(database_.execute("UPDATE mirror_objects SET last_change = $2 WHERE id = $1",
                             {mirrored.row, position_}));
  WEIR_TRY(database_.execute("UPDATE mirror_documents SET document = $2 WHERE id = $1",
                             {mirrored.row, to_document(after)}));
  indexed_[mirrored.row] = search_document(after);
  WEIR_TRY(remove_references(mirror_, mirrored.row));
  return add_references(mirror_, mirrored.row, after);
}

Status ObjectWriter::remove(const KnownObject& known, Presence presence) {
  if (presence == known.presence) return {};
  if (known.presence == Presence::live) {
    unindex(known);
    WEIR_TRY(mark_children_stale(mirror_, known.name));
  }
  const auto rows = WEIR_TRY(database_.query(
      R"sql(
        UPDATE mirror_objects SET presence = $2, last_change = COALESCE($3, last_change)
        WHERE id = $1 RETURNING object_id)sql",
      {known.row, to_string(presence),
       presence == Presence::withheld ? std::nullopt : std::optional(position_ + 1)}));
  if (presence == Presence::withheld) return {};
  WEIR_TRY(remove_references(mirror_, known.row));
  Change change = change_of(removal_kind(presence),
                            {.name = known.name, .id = rows.at(0).text(0), .kind = known.kind});
  WEIR_TRY(add_impact(mirror_, known.name, {}, change));
  return record(known.row, change);
}

Status ObjectWriter::put_folders(const CatalogObject& catalog,
                                 const std::vector<CatalogObject>& schemas) {
  constexpr const char* sql = R"sql(
    SELECT '', document FROM mirror_catalogs WHERE mirror = $1 AND name = $2
    UNION ALL SELECT name, document FROM mirror_schemas WHERE mirror = $1 AND catalog_name = $2)sql";
  TextMap saved;
  for (const auto& row : WEIR_TRY(database_.query(sql, {mirror_.secret(), catalog.name.catalog})))
    saved[row.text(0)] = row.text(1);
  WEIR_TRY(put_folder(catalog, saved[""]));
  for (const CatalogObject& schema : schemas)
    WEIR_TRY(put_folder(schema, saved[schema.name.schema]));
  return {};
}

Status ObjectWriter::put_folder(const CatalogObject& folder, const std::string& saved_document) {
  const std::string document = to_document(folder);
  if (document == saved_document) return {};
  constexpr const char* put_catalog = R"sql(
    INSERT INTO mirror_catalogs (mirror, document, name) VALUES ($1, $2, $3)
    ON CONFLICT (mirror, name) DO UPDATE SET document = excluded.document)sql";
  constexpr const char* put_schema = R"sql(
    INSERT INTO mirror_schemas (mirror, document, catalog_name, name) VALUES ($1, $2, $3, $4)
    ON CONFLICT (mirror, catalog_name, name) DO UPDATE SET document = excluded.document)sql";
  const bool is_catalog = folder.kind == ObjectKind::catalog;
  state::Parameters parameters = {mirror_.secret(), document, folder.name.catalog};
  if (!is_catalog) parameters.emplace_back(folder.name.schema);
  WEIR_TRY(database_.execute(is_catalog ? put_catalog : put_schema, parameters));
  if (saved_document.empty())
    return has_synced_ ? record(0, change_of(ChangeKind::created, folder)) : Status();
  CatalogObject before = WEIR_TRY(from_document(saved_document));
  before.name = folder.name;
  const Change change = change_between(before, folder);
  return change.diff.empty() ? Status() : record(0, change);
}

Status ObjectWriter::remove_folder(const TableName& name, Presence presence) {
  constexpr const char* remove_catalog = R"sql(
    DELETE FROM mirror_catalogs WHERE mirror = $1 AND name = $2
    AND NOT EXISTS (SELECT 1 FROM mirror_schemas WHERE mirror = $1 AND catalog_name = $2))sql";
  constexpr const char* remove_schema = R"sql(
    DELETE FROM mirror_schemas WHERE mirror = $1 AND catalog_name = $2 AND name = $3
    AND NOT EXISTS (SELECT 1 FROM mirror_objects WHERE mirror = $1 AND catalog_name = $2
      AND schema_name = $3 AND presence || '' IN ('live', 'withheld')))sql";
  const bool is_catalog = name.schema.empty();
  state::Parameters parameters = {mirror_.secret(), name.catalog};
  if (!is_catalog) parameters.emplace_back(name.schema);
  if (WEIR_TRY(database_.execute(is_catalog ? remove_catalog : remove_schema, parameters)) == 0)
    return {};
  const ObjectKind kind = is_catalog ? ObjectKind::catalog : ObjectKind::schema;
  return record(0, change_of(removal_kind(presence), {.name = name, .kind = kind}));
}

Status ObjectWriter::record(int64_t row, const Change& change) {
  ++counts_[change.object_kind][change.kind];
  WEIR_TRY(database_.execute(
      R"sql(
        INSERT INTO mirror_changes (mirror, position, table_row, recorded_at, kind, object_kind,
          table_name, previous_name, table_id, breaking, diff, impact)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12))sql",
      {mirror_.secret(), ++position_, row, time_ms_, to_string(change.kind),
       to_string(change.object_kind), change.table, change.previous_name, change.table_id,
       change.breaking, to_text(json_of(change.diff)),
       change.impact ? to_text(json_of(change.impact)) : ""}));
  return {};
}

void ObjectWriter::unindex(const KnownObject& known) {
  indexed_.erase(known.row);
  unindexed_.push_back(search::key_of(known.kind, known.name));
}

Result<ChangeCounts> ObjectWriter::finish() {
  search::Index index(database_, mirror_.secret());
  std::vector<search::Document> documents;
  documents.reserve(indexed_.size());
  for (auto& [row, document] : indexed_) documents.push_back(std::move(document));
  // In this order, because one object may have taken the name that another gave up.
  WEIR_TRY(index.remove(unindexed_));
  WEIR_TRY(index.put(documents));
  WEIR_TRY(database_.execute("UPDATE mirrors SET last_change = $2 WHERE mirror = $1",
                             {mirror_.secret(), position_}));
  return counts_;
}

}  // namespace weir::mirror
