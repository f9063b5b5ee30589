#include "mirror/store/lineage.h"

#include <algorithm>
#include <tuple>

#include "base/unicode.h"
#include "mirror/settings.h"

namespace weir::mirror {

Result<std::optional<int64_t>> lineage_watermark(const Mirror& mirror) {
  const auto row = WEIR_TRY(mirror.database().query_first(
      "SELECT lineage_watermark FROM mirrors WHERE mirror = $1", {mirror.secret()}));
  return row ? row->maybe_integer(0) : std::nullopt;
}

Status add_reads(const Mirror& mirror, const std::vector<CatalogReads>& reads) {
  constexpr const char* add_edge = R"sql(
    INSERT INTO mirror_lineage
      (mirror, source_table, target_table, source_column, target_column, seen_at)
    VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (mirror, source_table, target_table, source_column, target_column)
    DO UPDATE SET seen_at = excluded.seen_at WHERE excluded.seen_at > mirror_lineage.seen_at)sql";
  constexpr const char* add_day = R"sql(
    INSERT INTO mirror_reads VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
    ON CONFLICT (mirror, source_table, source_column, target_table, consumer_type, consumer_id, day)
    DO UPDATE SET reads = excluded.reads, seen_at = excluded.seen_at, last_user = excluded.last_user
    WHERE excluded.reads > mirror_reads.reads)sql";
  constexpr const char* add_consumer = R"sql(
    INSERT INTO mirror_consumers (mirror, consumer_type, consumer_id, seen_at)
    VALUES ($1, $2, $3, $4) ON CONFLICT (mirror, consumer_type, consumer_id)
    DO UPDATE SET seen_at = excluded.seen_at WHERE excluded.seen_at > mirror_consumers.seen_at)sql";
  state::Database& database = mirror.database();
  const std::string& secret = mirror.secret();
  for (const auto& [edge, consumer, user, count] : reads) {
    const int64_t seen_ms = edge.last_seen_ms;
    if (!edge.target_table.empty() && edge.source_column.empty() == edge.target_column.empty()) {
      WEIR_TRY(database.execute(add_edge, {secret, edge.source_table, edge.target_table,
                                           edge.source_column, edge.target_column, seen_ms}));
    }
    WEIR_TRY(database.execute(
        add_day, {secret, edge.source_table, unicode_lower(edge.source_column), edge.target_table,
                  consumer.type, consumer.id, seen_ms / day_ms, count, seen_ms, user}));
    if (!consumer.id.empty())
      WEIR_TRY(database.execute(add_consumer, {secret, consumer.type, consumer.id, seen_ms}));
  }
  return {};
}

Status expire_lineage(const Mirror& mirror, int64_t oldest_ms) {
  for (const char* table : {"mirror_lineage", "mirror_reads", "mirror_consumers"}) {
    WEIR_TRY(
        mirror.database().execute(fmt("DELETE FROM {} WHERE mirror = $1 AND seen_at < $2", table),
                                  {mirror.secret(), oldest_ms}));
  }
  return {};
}

Result<std::vector<Consumer>> consumers_to_describe(const Mirror& mirror, int64_t since_ms) {
  constexpr const char* sql = R"sql(
    SELECT consumer_type, consumer_id FROM mirror_consumers
    WHERE mirror = $1 AND described_at < $2)sql";
  std::vector<Consumer> consumers;
  for (const state::Row& row : WEIR_TRY(mirror.database().query(sql, {mirror.secret(), since_ms})))
    consumers.push_back({row.text(0), row.text(1)});
  return consumers;
}

Status save_consumer(const Mirror& mirror, const Consumer& consumer, int64_t now_ms) {
  WEIR_TRY(mirror.database().execute(
      R"sql(
        UPDATE mirror_consumers SET name = $4, owner = $5, described_at = $6
        WHERE mirror = $1 AND consumer_type = $2 AND consumer_id = $3)sql",
      {mirror.secret(), consumer.type, consumer.id, consumer.name, consumer.owner, now_ms}));
  return {};
}

Result<std::vector<CatalogReads>> reads_of(const Mirror& mirror, const std::string& table,
                                           const std::set<std::string>& columns) {
  constexpr const char* sql = R"sql(
    SELECT r.target_table, r.consumer_type, r.consumer_id, c.name, c.owner, r.reads, r.seen_at,
      r.last_user
    FROM mirror_reads r LEFT JOIN mirror_consumers c ON c.mirror = r.mirror
      AND c.consumer_type = r.consumer_type AND c.consumer_id = r.consumer_id
    WHERE r.mirror = $1 AND r.source_table = $2 AND r.source_column = $3)sql";
  std::map<std::tuple<std::string, std::string, std::string>, CatalogReads> summed;
  for (const std::string& column : columns) {
    for (const auto& row :
         WEIR_TRY(mirror.database().query(sql, {mirror.secret(), table, column}))) {
      CatalogReads& sum = summed[{row.text(0), row.text(1), row.text(2)}];
      const int64_t count = sum.count + row.integer(5);
      if (row.integer(6) >= sum.edge.last_seen_ms) {
        sum = {{table, column, row.text(0), "", row.integer(6)},
               {row.text(1), row.text(2), row.text(3), row.text(4)},
               row.text(7)};
      }
      sum.count = count;
    }
  }
  std::vector<CatalogReads> reads;
  reads.reserve(summed.size());
  for (auto& [key, sum] : summed) reads.push_back(std::move(sum));
  std::ranges::stable_sort(reads, std::greater(),
                           [](const CatalogReads& each) { return each.edge.last_seen_ms; });
  return reads;
}

Result<Usage> usage_of(const Mirror& mirror, const std::string& table) {
  const auto reads = WEIR_TRY(reads_of(mirror, table, {""}));
  if (reads.empty()) return Usage();
  Usage usage{0, reads.front().edge.last_seen_ms, reads.front().user};
  for (const CatalogReads& each : reads) usage.reads += each.count;
  return usage;
}

Result<std::map<std::string, int64_t>> read_counts(const Mirror& mirror,
                                                   const std::vector<std::string>& tables) {
  std::map<std::string, int64_t> counts;
  if (tables.empty()) return counts;
  state::Parameters parameters = {mirror.secret()};
  std::vector<std::string> marks;
  for (const std::string& table : tables) {
    parameters.emplace_back(table);
    marks.push_back(fmt("${}", parameters.size()));
  }
  const std::string sql = fmt(R"sql(
    SELECT source_table, sum(reads) FROM mirror_reads
    WHERE mirror = $1 AND source_table IN ({}) AND source_column = '' GROUP BY source_table)sql",
                              join(marks, ", "));
  for (const state::Row& row : WEIR_TRY(mirror.database().query(sql, parameters)))
    counts[row.text(0)] = row.integer(1);
  return counts;
}

Status save_lineage_watermark(const Mirror& mirror, int64_t watermark_ms) {
  WEIR_TRY(mirror.database().execute("UPDATE mirrors SET lineage_watermark = $2 WHERE mirror = $1",
                                     {mirror.secret(), watermark_ms}));
  return {};
}

}  // namespace weir::mirror
