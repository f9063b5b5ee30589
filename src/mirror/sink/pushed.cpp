#include "mirror/sink/pushed.h"

namespace weir::mirror {

Status PushedStore::aim_at(const std::string& target) const {
  const int64_t changed = WEIR_TRY(database_.execute(
      "UPDATE mirrors SET sink_target = $2 WHERE mirror = $1 AND sink_target <> $2",
      {secret_, target}));
  if (changed == 0) return {};
  WEIR_TRY(database_.execute("DELETE FROM mirror_pushed WHERE mirror = $1", {secret_}));
  WEIR_TRY(database_.execute("UPDATE mirror_lineage SET pushed = 0 WHERE mirror = $1", {secret_}));
  return {};
}

Result<std::optional<Pushed>> PushedStore::first(const char* condition,
                                                 const state::Parameters& parameters) const {
  const auto row = WEIR_TRY(database_.query_first(
      fmt("SELECT name, table_row, version, sent FROM mirror_pushed WHERE {}", condition),
      parameters));
  if (!row) return std::nullopt;
  Pushed pushed{row->text(0), row->maybe_integer(1), row->text(2)};
  if (!row->text(3).empty()) pushed.marks.insert_range(split(row->text(3), ' '));
  return pushed;
}

Result<std::optional<Pushed>> PushedStore::find(const std::string& name) const {
  return first("mirror = $1 AND name = $2", {secret_, name});
}

Result<std::optional<Pushed>> PushedStore::find_moved(int64_t table_row,
                                                      const std::string& name) const {
  return first("table_row = $1 AND name <> $2", {table_row, name});
}

Status PushedStore::save(const Pushed& pushed) const {
  WEIR_TRY(database_.execute(
      R"sql(
        INSERT INTO mirror_pushed (mirror, name, table_row, version, sent)
        VALUES ($1, $2, $3, $4, $5) ON CONFLICT (mirror, name) DO UPDATE
        SET table_row = excluded.table_row, version = excluded.version, sent = excluded.sent)sql",
      {secret_, pushed.name, pushed.table_row, pushed.version,
       join({pushed.marks.begin(), pushed.marks.end()}, " ")}));
  return {};
}

Status PushedStore::mark_deleted(const std::string& name) const {
  // The marks stay, since a soft delete keeps the entity for a table that returns.
  WEIR_TRY(database_.execute(
      "UPDATE mirror_pushed SET table_row = NULL, version = '' WHERE mirror = $1 AND name = $2",
      {secret_, name}));
  return {};
}

Result<std::vector<PushedStore::Outdated>> PushedStore::outdated(int64_t after_row) const {
  constexpr const char* sql = R"sql(
    SELECT t.id, t.last_change FROM mirror_objects t
    WHERE t.id > $2 AND t.mirror || '' = $1 AND t.presence = 'live' AND t.kind = 'table'
    AND NOT EXISTS (
      SELECT 1 FROM mirror_pushed p
      WHERE p.table_row = t.id AND p.version = CAST(t.last_change AS TEXT))
    ORDER BY t.id LIMIT 100)sql";
  std::vector<Outdated> tables;
  for (const state::Row& row : WEIR_TRY(database_.query(sql, {secret_, after_row})))
    tables.push_back({row.integer(0), row.text(1)});
  return tables;
}

Result<std::vector<std::string>> PushedStore::obsolete() const {
  // A renamed table's old name stays until its new one is there to take over people's edits.
  constexpr const char* sql = R"sql(
    SELECT p.name FROM mirror_pushed p JOIN mirror_objects t ON t.id = p.table_row
    WHERE p.mirror = $1 AND (t.presence = 'deleted' OR (
      p.name <> t.catalog_name || '.' || t.schema_name || '.' || t.name
      AND (t.presence <> 'live' OR EXISTS (SELECT 1 FROM mirror_pushed n
        WHERE n.table_row = t.id AND n.version = CAST(t.last_change AS TEXT))))))sql";
  const Mirror mirror(database_, secret_);
  std::vector<std::string> names;
  for (const state::Row& row : WEIR_TRY(database_.query(sql, {secret_}))) {
    const std::vector<std::string> parts = split(row.text(0), '.');
    if (!WEIR_TRY(mirror.table({parts.at(0), parts.at(1), parts.at(2)})))
      names.push_back(row.text(0));
  }
  return names;
}

Result<std::vector<PushedStore::TablePair>> PushedStore::unsent_lineage() const {
  constexpr const char* sql = R"sql(
    SELECT DISTINCT l.source_table, l.target_table FROM mirror_lineage l
    JOIN mirror_pushed s ON s.mirror = l.mirror AND s.name = l.source_table AND s.version <> ''
    JOIN mirror_pushed t ON t.mirror = l.mirror AND t.name = l.target_table AND t.version <> ''
    WHERE l.mirror = $1 AND l.pushed = 0 AND l.source_table <> l.target_table)sql";
  std::vector<TablePair> pairs;
  for (const state::Row& row : WEIR_TRY(database_.query(sql, {secret_})))
    pairs.emplace_back(row.text(0), row.text(1));
  return pairs;
}

Status PushedStore::mark_lineage_sent(const TablePair& tables) const {
  WEIR_TRY(database_.execute(R"sql(
    UPDATE mirror_lineage SET pushed = 1
    WHERE mirror = $1 AND source_table = $2 AND target_table = $3)sql",
                             {secret_, tables.first, tables.second}));
  return {};
}

}  // namespace weir::mirror
