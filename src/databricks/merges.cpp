#include "databricks/merges.h"

#include <algorithm>
#include <functional>
#include <map>

#include "model/row_changes.h"

namespace weir::databricks::statements {
namespace {

using Names = std::vector<std::string>;

Sql column_of(Sql::Keywords table, const std::string& column) {
  return Sql(table) + "." + Sql::identifier(column);
}

Sql for_all(const Names& columns, const std::function<Sql(const std::string&)>& make,
            Sql::Keywords separator = ", ") {
  std::vector<Sql> parts;
  parts.reserve(columns.size());
  for (const std::string& column : columns) parts.push_back(make(column));
  return Sql::list(parts, separator);
}

Sql bare(const Names& columns) {
  return for_all(columns, [](const std::string& column) { return Sql::identifier(column); });
}

Sql all_of(Sql::Keywords table, const Names& columns) {
  return for_all(columns, [&](const std::string& column) { return column_of(table, column); });
}

/// Only plain equality lets Databricks skip the table's files by their bounds.
Sql same_key(Sql::Keywords a, Sql::Keywords b, const Names& keys, const StagedRows& rows) {
  return for_all(
      keys,
      [&](const std::string& key) {
        return column_of(a, key) +
               (std::ranges::contains(rows.null_keys, key) ? Sql(" <=> ") : Sql(" = ")) +
               column_of(b, key);
      },
      " AND ");
}

Names without(Names columns, const Names& others) {
  std::erase_if(columns,
                [&](const std::string& column) { return std::ranges::contains(others, column); });
  return columns;
}

Sql update_from_source(const Names& columns) {
  return " THEN UPDATE SET " + for_all(columns, [](const std::string& column) {
           return Sql::identifier(column) + " = " + column_of("s", column);
         });
}

Sql insert_from_source(const Names& columns) {
  return " THEN INSERT (" + bare(columns) + ") VALUES (" + all_of("s", columns) + ")";
}

/// `text` with each {name} replaced. What is put in is not searched again.
Sql filled(Sql::Keywords text, const std::map<std::string_view, Sql>& parts) {
  std::string sql;
  std::string_view rest = text.text;
  for (size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const size_t close = rest.find('}', open);
    sql.append(rest.substr(0, open))
        .append(parts.at(rest.substr(open + 1, close - open - 1)).text());
    rest.remove_prefix(close + 1);
  }
  return Sql::verbatim(sql.append(rest));
}

// The events are numbered as `RowEvent` has them. A turn is a moment at which a key got some
// content, or lost it; of several at one moment, that of the highest rank counts.
constexpr Sql::Keywords versions_query = R"sql(
WITH e AS ({staged}),
v AS (
  SELECT {t_data}, t.{from} AS _weir_from, t.{to} AS _weir_to, {t_order} AS _weir_order,
    lead(t.{from}) OVER (PARTITION BY {t_keys} ORDER BY t.{from}) AS _weir_next_from,
    lead({t_order}) OVER (PARTITION BY {t_keys} ORDER BY t.{from}) AS _weir_next_order
  FROM {table} AS t WHERE EXISTS (SELECT 1 FROM e WHERE {t_is_e})),
turns AS (
  SELECT {v_data}, v._weir_order, false AS _weir_ends, 1 AS _weir_rank, v._weir_from AS _weir_time FROM v
  UNION ALL
  SELECT {v_data}, {end_order}, true, 1, v._weir_to FROM v {end_marks}
  WHERE v._weir_to IS NOT NULL AND NOT (v._weir_to <=> v._weir_next_from)
  UNION ALL
  SELECT {seen_data}, {e_order}, false, 0, NULL FROM e JOIN v ON {v_is_e} AND e.{event} = 2 AND {is_within}
  UNION ALL
  SELECT {e_data}, {e_order}, e.{event} <> 0, CASE WHEN e.{event} = 0 THEN 2 ELSE 0 END, NULL
  FROM e WHERE e.{event} <> 2),
ranked AS (
  SELECT *, max(_weir_time) OVER (PARTITION BY {keys}, _weir_order, _weir_ends) AS _weir_was,
    max(_weir_time) OVER (PARTITION BY {keys}) AS _weir_latest,
    row_number() OVER (PARTITION BY {keys}, _weir_order, _weir_ends ORDER BY _weir_rank DESC) AS _weir_place
  FROM turns),
compared AS (
  SELECT *, coalesce(lag(_weir_ends) OVER ({in_order}), true) AS _weir_was_absent,
    lag(_weir_rank) OVER ({in_order}) AS _weir_rank_before, {is_unchanged} AS _weir_is_unchanged
  FROM ranked WHERE _weir_place = 1),
kept AS (
  SELECT *, row_number() OVER ({in_order}) AS _weir_number FROM compared
  WHERE CASE WHEN _weir_was_absent THEN NOT _weir_ends
    ELSE _weir_ends OR NOT _weir_is_unchanged OR (_weir_rank = 1 AND _weir_rank_before < 2) END),
started AS (SELECT *, {start} AS _weir_start FROM kept),
n AS (
  SELECT * FROM (SELECT *, lead(_weir_start) OVER ({in_order}) AS _weir_stop FROM started) AS ended
  WHERE NOT _weir_ends)
SELECT {n_data}, n._weir_start AS {from}, n._weir_stop AS {to}, n._weir_was, false AS _weir_goes
FROM n LEFT JOIN v ON {v_is_n} AND v._weir_from = n._weir_was
WHERE NOT (v._weir_from <=> n._weir_start AND v._weir_to <=> n._weir_stop AND {v_has_n})
UNION ALL
SELECT {v_data}, v._weir_from, v._weir_to, v._weir_from, true FROM v
WHERE NOT EXISTS (SELECT 1 FROM n WHERE {v_is_n} AND n._weir_was = v._weir_from)
)sql";

/// The parts of `versions_query` that depend on what orders the rows, and on what gives the times.
std::map<std::string_view, Sql> ordering_parts(const HistoryRules& rules, const Sql& v_is_e,
                                               const Sql& in_order) {
  std::map<std::string_view, Sql> parts = {
      {"t_order", "unix_micros(" + column_of("t", rules.valid_from) + ")"},
      {"e_order", Sql("9223372036854775807")},
      {"end_order", Sql("v._weir_order")},
      {"end_marks", Sql()},
      {"is_within", Sql("false")}};
  if (!rules.sequence.empty()) {
    const Sql order = parts["e_order"] = column_of("e", rules.sequence);
    parts["t_order"] = column_of("t", rules.sequence);
    parts["is_within"] = order + " >= v._weir_order AND (v._weir_next_from IS NULL OR " + order +
                         " < v._weir_next_order)";
    parts["end_order"] = "coalesce(" + order + ", v._weir_order)";
    parts["end_marks"] = "LEFT JOIN e ON " + v_is_e + " AND " + column_of("e", event_column) +
                         " = 3 AND " + parts["is_within"];
  }
  if (rules.run_time) {
    parts["start"] = "timestamp_micros(min(coalesce(unix_micros(_weir_was), greatest(" +
                     Sql::verbatim(std::to_string(*rules.run_time)) +
                     ", coalesce(unix_micros(_weir_latest), 0) + 1)) - _weir_number) OVER (" +
                     in_order +
                     " ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) + _weir_number)";
    return parts;
  }
  parts["start"] = Sql("_weir_order");
  parts["end_order"] = Sql("v._weir_to");
  parts["end_marks"] = {};
  parts["is_within"] =
      parts["is_within"] + " AND (v._weir_to IS NULL OR " + parts["e_order"] + " < v._weir_to)";
  return parts;
}

}  // namespace

Sql merge(const TableName& table, const StagedRows& rows, const MergeRules& rules) {
  const Names columns = column_names(rows.columns);
  Sql is_deleted;
  if (!rules.deleted_values.empty()) {
    is_deleted = column_of("t", rules.deletes_column) + " IN (" +
                 for_all(rules.deleted_values,
                         [](const std::string& value) { return Sql::literal(value); }) +
                 ")";
  }
  Sql wins;
  if (!rules.sequence.empty()) {
    const Sql stored = column_of("t", rules.sequence);
    wins = " AND (" + stored + " IS NULL OR " + stored + " <= " + column_of("s", rules.sequence) +
           (rules.deleted_values.empty() ? Sql() : " OR " + is_deleted) + ")";
  }
  const Sql upserts = rows.has_events ? " AND " + column_of("s", event_column) + " = 0" : Sql();
  Sql sql = "MERGE INTO " + Sql::identifier(table) + " AS t USING (" + select_staged(rows) +
            ") AS s ON " +
            (rules.keys.empty() ? Sql("false") : same_key("t", "s", rules.keys, rows));
  if (rows.has_events)
    sql =
        sql + " WHEN MATCHED AND " + column_of("s", event_column) + " = 1" + wins + " THEN DELETE";
  if (const Names others = without(columns, rules.keys); !others.empty() && !rules.keys.empty())
    sql = sql + " WHEN MATCHED" + upserts + wins + update_from_source(others);
  sql = sql + " WHEN NOT MATCHED" + upserts + insert_from_source(columns);
  return rules.deleted_values.empty()
             ? sql
             : sql + " WHEN NOT MATCHED BY SOURCE AND " + is_deleted + " THEN DELETE";
}

Sql merge_versions(const TableName& table, const StagedRows& rows, const HistoryRules& rules) {
  const Names columns = column_names(rows.columns);
  const Names data = without(columns, {rules.valid_from, rules.valid_to});
  const Names compared =
      without(without(without(data, rules.keys), rules.ignored), {rules.sequence});
  const Sql in_order = "PARTITION BY " + bare(rules.keys) + " ORDER BY _weir_order, _weir_ends";
  const auto all_equal = [&](const std::function<Sql(const std::string&)>& test) {
    return compared.empty() ? Sql("true") : "(" + for_all(compared, test, " AND ") + ")";
  };
  std::map<std::string_view, Sql> parts =
      ordering_parts(rules, same_key("v", "e", rules.keys, rows), in_order);
  parts.insert({{"staged", select_staged(rows)},
                {"table", Sql::identifier(table)},
                {"from", Sql::identifier(rules.valid_from)},
                {"to", Sql::identifier(rules.valid_to)},
                {"event", Sql::identifier(event_column)},
                {"keys", bare(rules.keys)},
                {"t_keys", all_of("t", rules.keys)},
                {"t_data", all_of("t", data)},
                {"v_data", all_of("v", data)},
                {"e_data", all_of("e", data)},
                {"n_data", all_of("n", data)},
                {"seen_data", for_all(data,
                                      [&](const std::string& column) {
                                        return column == rules.sequence ? column_of("e", column)
                                                                        : column_of("v", column);
                                      })},
                {"t_is_e", same_key("t", "e", rules.keys, rows)},
                {"v_is_e", same_key("v", "e", rules.keys, rows)},
                {"v_is_n", same_key("v", "n", rules.keys, rows)},
                {"in_order", in_order},
                {"is_unchanged", all_equal([&](const std::string& column) {
                   return Sql::identifier(column) + " <=> lag(" + Sql::identifier(column) +
                          ") OVER (" + in_order + ")";
                 })},
                {"v_has_n", all_equal([](const std::string& column) {
                   return column_of("v", column) + " <=> " + column_of("n", column);
                 })}});
  return "MERGE INTO " + Sql::identifier(table) + " AS t USING (" + filled(versions_query, parts) +
         ") AS s ON " + same_key("t", "s", rules.keys, rows) + " AND " +
         column_of("t", rules.valid_from) +
         " = s._weir_was WHEN MATCHED AND s._weir_goes THEN DELETE WHEN MATCHED" +
         update_from_source(without(columns, rules.keys)) +
         " WHEN NOT MATCHED AND NOT s._weir_goes" + insert_from_source(columns);
}

}  // namespace weir::databricks::statements
