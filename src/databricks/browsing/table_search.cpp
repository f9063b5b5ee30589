#include "databricks/browsing/table_search.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "databricks/browsing/sql_pieces.h"
#include "databricks/catalog.h"

namespace weir::databricks {
namespace {

constexpr int64_t most_found = 500;

/// Every searchable text as a row of catalog, schema, table, kind, position, name and note.
Sql passages(bool with_tags) {
  Sql all(R"sql(
    SELECT table_catalog AS c, table_schema AS s, table_name AS t, 'table' AS kind, 0 AS place,
      table_name AS label, comment AS note FROM system.information_schema.tables
    UNION ALL SELECT table_catalog, table_schema, table_name, 'column', ordinal_position,
      column_name, comment FROM system.information_schema.columns)sql");
  if (!with_tags) return all;
  return all + R"sql(
    UNION ALL SELECT catalog_name, schema_name, table_name, 'tag', 0, tag_name, tag_value
      FROM system.information_schema.table_tags)sql";
}

Sql search_statement(const TableSearch& search, bool with_tags) {
  const Sql name = Sql::literal(search.exact_name);
  std::vector<Sql> gains = {"max(CASE WHEN " + name + " IN (t, concat(s, '.', t), full_name) " +
                            "THEN 1000 ELSE 0 END)"};
  std::vector<Sql> wanted = {Sql("kind <> 'column'")};
  for (const WordPattern& word : search.words) {
    const Sql loose = "folded RLIKE " + Sql::literal(word.loose);
    gains.push_back("max(CASE WHEN folded RLIKE " + Sql::literal(word.close) +
                    " THEN CASE kind WHEN 'table' THEN 15 ELSE 10 END WHEN " + loose +
                    " THEN 1 ELSE 0 END)");
    wanted.push_back(loose);
  }
  return "WITH passages AS (" + passages(with_tags) + R"sql(
  ), prepared AS (
    SELECT *, concat(c, '.', s, '.', t) AS full_name, translate(
      lower(concat_ws(' ', label, note, CASE kind WHEN 'table' THEN concat(c, ' ', s) END)),
      'àáâãäåąçćčďèéêëęěìíîïłñńňòóôõöøőřśšťùúûüůűýÿźżž_',
      'aaaaaaacccdeeeeeeiiiilnnnooooooorsstuuuuuuyyzzz') AS folded
    FROM passages WHERE c <> 'system' AND s <> 'information_schema' AND NOT c RLIKE )sql" +
         Sql::literal(own_catalog_pattern) + " AND NOT t RLIKE " + Sql::literal(own_table_pattern) +
         R"sql(
  ), scored AS (
    SELECT c, s, t, count(*) OVER () AS visible,
      to_json(collect_list(
        array(kind, CAST(place AS STRING), label, left(coalesce(note, ''), 1000)))) AS found,
      max(CASE WHEN full_name IN )sql" +
         literals(search.notable_names) + " OR (kind = 'tag' AND label IN " +
         literals(search.notable_tag_keys) + ") THEN 1 ELSE 0 END) AS notable, " +
         Sql::list(gains, " + ") + " AS score FROM prepared WHERE " + Sql::list(wanted, " OR ") +
         R"sql( GROUP BY c, s, t
  )
  SELECT c, s, t, visible, found FROM scored WHERE score > 0
  ORDER BY score >= 1000 DESC, notable DESC, score DESC, c, s, t)sql";
}

Result<CatalogObject> found_table(const std::vector<std::string>& row) {
  const JsonReader found = WEIR_TRY(JsonReader::parse(row[4]));
  CatalogObject table{.name = {row[0], row[1], row[2]}};
  std::map<int64_t, CatalogColumn> columns;
  for (const JsonReader& item : found.items()) {
    std::vector<std::string> cells = item.texts();
    cells.resize(4);
    if (cells[0] == "table") table.comment = cells[3];
    if (cells[0] == "tag") table.tags[cells[2]] = cells[3];
    if (cells[0] == "column")
      columns[parse_integer(cells[1]).value_or(0)] = {.name = cells[2], .comment = cells[3]};
  }
  for (auto& [position, column] : columns) table.columns.push_back(std::move(column));
  return found.finish(std::move(table));
}

/// Both ends come from `key_column_usage`, which shows only tables that the identity sees.
Sql keys_statement(const std::vector<std::string>& tables) {
  return R"sql(
    SELECT k.table_catalog, k.table_schema, k.table_name, k.constraint_name, k.column_name,
      p.table_catalog AS parent_catalog, p.table_schema AS parent_schema,
      p.table_name AS parent_table, p.column_name AS parent_column
    FROM system.information_schema.referential_constraints r
    JOIN system.information_schema.key_column_usage k ON k.constraint_catalog = r.constraint_catalog
      AND k.constraint_schema = r.constraint_schema AND k.constraint_name = r.constraint_name
    JOIN system.information_schema.key_column_usage p
      ON p.constraint_catalog = r.unique_constraint_catalog
      AND p.constraint_schema = r.unique_constraint_schema
      AND p.constraint_name = r.unique_constraint_name
      AND p.ordinal_position = k.position_in_unique_constraint
    WHERE concat_ws('.', k.table_catalog, k.table_schema, k.table_name) IN )sql" +
         literals(tables) +
         " OR concat_ws('.', p.table_catalog, p.table_schema, p.table_name) IN " +
         literals(tables) + " ORDER BY 1, 2, 3, 4, k.ordinal_position";
}

void add_keys(const TextRows& keys, std::vector<CatalogObject>& tables) {
  std::map<std::string, size_t> places;
  for (size_t i = 0; i < tables.size(); ++i) places[tables[i].name.qualified()] = i;
  const auto table_at = [&](const TableName& name) -> CatalogObject& {
    const auto [place, is_new] = places.try_emplace(name.qualified(), tables.size());
    if (is_new) tables.push_back({.name = name});
    return tables[place->second];
  };
  for (const auto& row : keys.rows) {
    const std::string parent = table_at({row[5], row[6], row[7]}).name.qualified();
    std::vector<CatalogKey>& own = table_at({row[0], row[1], row[2]}).keys;
    if (own.empty() || own.back().name != row[3])
      own.push_back({.name = row[3], .parent_table = parent});
    own.back().columns.push_back(row[4]);
    own.back().parent_columns.push_back(row[8]);
  }
}

}  // namespace

Result<FoundTables> search_tables(const QuickSql& sql, const TableSearch& search) {
  auto answer = sql.read(search_statement(search, true), 5, most_found);
  if (!answer && answer.error().kind != ErrorKind::unavailable &&
      answer.error().kind != ErrorKind::cancelled) {
    answer = sql.read(search_statement(search, false), 5, most_found);
  }
  if (!answer) return fail(answer.error());

  FoundTables found{.truncated = answer->truncated};
  std::vector<std::string> names;
  for (const auto& row : answer->rows) {
    found.visible = parse_integer(row[3]).value_or(0);
    names.push_back(found.tables.emplace_back(WEIR_TRY(found_table(row))).name.qualified());
  }
  if (names.empty()) return found;
  if (const auto keys = sql.read(keys_statement(names), 9, 10 * most_found))
    add_keys(*keys, found.tables);
  return found;
}

}  // namespace weir::databricks
