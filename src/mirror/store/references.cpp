#include "mirror/store/references.h"

#include "mirror/store/view_text.h"

namespace weir::mirror {

Status add_references(const Mirror& mirror, int64_t row, const CatalogObject& object) {
  for (const CatalogKey& key : object.keys) {
    if (!key.is_foreign()) continue;
    WEIR_TRY(mirror.database().execute(R"sql(
      INSERT INTO mirror_references (mirror, parent, child) VALUES ($1, $2, $3)
      ON CONFLICT DO NOTHING)sql",
                                       {mirror.secret(), key.parent_table, row}));
  }
  for (const std::string& source : tables_read_by(object)) {
    WEIR_TRY(mirror.database().execute(
        "INSERT INTO mirror_view_sources VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        {mirror.secret(), source, row}));
  }
  return {};
}

Status remove_references(const Mirror& mirror, int64_t row) {
  WEIR_TRY(mirror.database().execute("DELETE FROM mirror_references WHERE child = $1", {row}));
  return remove_view_sources(mirror, row);
}

Status remove_view_sources(const Mirror& mirror, int64_t row) {
  WEIR_TRY(mirror.database().execute("DELETE FROM mirror_view_sources WHERE view_row = $1", {row}));
  return {};
}

Result<std::vector<MirroredObject>> views_on(const Mirror& mirror, const std::string& table) {
  constexpr const char* sql =
      "SELECT view_row FROM mirror_view_sources WHERE mirror = $1 AND source = $2";
  std::vector<int64_t> rows;
  for (const state::Row& row : WEIR_TRY(mirror.database().query(sql, {mirror.secret(), table})))
    rows.push_back(row.integer(0));
  std::vector<MirroredObject> views = WEIR_TRY(mirror.objects_at(rows));
  std::erase_if(views, [](const MirroredObject& view) { return !view.visible; });
  return views;
}

Status mark_children_stale(const Mirror& mirror, const TableName& parent) {
  WEIR_TRY(mirror.database().execute(
      R"sql(
        UPDATE mirror_references SET stale = 1 WHERE mirror = $1 AND parent = $2 AND EXISTS (
          SELECT 1 FROM mirror_objects t
          WHERE t.id = child AND (t.catalog_name <> $3 OR t.schema_name <> $4)))sql",
      {mirror.secret(), parent.qualified(), parent.catalog, parent.schema}));
  return {};
}

Status mark_orphans_stale(const Mirror& mirror) {
  constexpr const char* sql = R"sql(
    UPDATE mirror_references SET stale = 1 WHERE mirror = $1 AND parent IN (
      SELECT parent FROM mirror_references WHERE mirror = $1
      EXCEPT SELECT catalog_name || '.' || schema_name || '.' || name FROM mirror_objects
        WHERE mirror = $1 AND presence = 'live' AND kind = 'table'))sql";
  // That reads the name of every table.
  if (!WEIR_TRY(mirror.database().query_first(
          "SELECT 1 FROM mirror_references WHERE mirror = $1 LIMIT 1", {mirror.secret()})))
    return {};
  WEIR_TRY(mirror.database().execute(sql, {mirror.secret()}));
  return {};
}

Result<std::vector<int64_t>> stale_children(const Mirror& mirror) {
  constexpr const char* sql =
      "SELECT DISTINCT child FROM mirror_references WHERE mirror = $1 AND stale = 1";
  std::vector<int64_t> children;
  for (const state::Row& row : WEIR_TRY(mirror.database().query(sql, {mirror.secret()})))
    children.push_back(row.integer(0));
  return children;
}

Status mark_fresh(const Mirror& mirror, int64_t child) {
  WEIR_TRY(mirror.database().execute("UPDATE mirror_references SET stale = 0 WHERE child = $1",
                                     {child}));
  return {};
}

}  // namespace weir::mirror
