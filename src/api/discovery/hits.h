#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/json_record.h"
#include "discovery/find/find.h"
#include "mirror/store/records.h"

// Search hits as replies show them.
namespace weir::api {

struct HowToQuery {
  std::string tool;
  TextMap args;
  std::string note;
  WEIR_RECORD("HowToQuery", tool, args, unless_empty(note));

  /// What to type on the command line, or the SQL.
  std::string text() const;
};

/// The tool that reads the table: its owner's, or else SQL to run in a warehouse.
HowToQuery how_to_query(const TableName& table, const std::optional<pipeline::Definition>& owner);

struct TableJoin {
  std::string table, direction;
  std::vector<std::string> columns, to_columns;
  WEIR_RECORD("TableJoin", table, one_of(direction, "references|referencedBy"), columns,
              to_columns);
};

TableJoin table_join(const search::Join& join);

struct ShownMatch {
  search::Field field = search::Field::name;
  std::string column, text;
  std::vector<std::vector<int64_t>> ranges;
  WEIR_RECORD("SearchMatch",
              one_of(field, "name|schema|catalog|comment|tag|column|columnComment|columnTag"),
              unless_empty(column), text, ranges);
};

struct HitLocation {
  std::string kind, database, schema, table, bucket, prefix, format, path, authority;
  WEIR_RECORD("", one_of(kind, "databricks|objectstore"), unless_empty(database),
              unless_empty(schema), unless_empty(table), unless_empty(bucket),
              only_if(prefix, !path.empty()), unless_empty(format), unless_empty(path),
              unless_empty(authority));
};

struct HitFreshness {
  discovery::Freshness state = discovery::Freshness::unknown;
  Instant last_landed_at;
  std::optional<int64_t> record_count;
  std::string latest_run_id;
  WEIR_RECORD("", one_of(state, "unknown|fresh|stale"), unless_empty(last_landed_at),
              unless_empty(record_count), unless_empty(latest_run_id));
};

struct HitProvenance {
  int64_t config_version = 0;
  std::string latest_run_id, script_sha;
  WEIR_RECORD("", config_version, unless_empty(latest_run_id), unless_empty(script_sha));
};

struct HitLineage {
  std::vector<std::string> upstream, downstream;
  WEIR_RECORD("", upstream, downstream);
};

struct SearchHit {
  std::string name, source;
  double score = 0;
  std::string why;
  std::vector<ShownMatch> matches;
  std::vector<std::string> matched_columns;
  std::variant<std::vector<std::string>, TextMap> tags;
  bool truncated = false;
  HitLocation location;
  HowToQuery how_to_query;
  // Of a pipeline.
  std::optional<std::string> description;
  std::string catalog;
  std::optional<HitFreshness> freshness;
  std::optional<HitProvenance> provenance;
  std::optional<HitLineage> lineage;
  // Of an object in Unity Catalog.
  std::optional<ObjectKind> kind;
  std::string secret, comment, owned_by_pipeline;
  std::optional<std::vector<TableJoin>> joins;
  int64_t use_count = 0;
  WEIR_RECORD("SearchHit", name, unless_empty(source), score, why, matches, matched_columns, tags,
              unless_empty(truncated), location, how_to_query, unless_empty(description),
              unless_empty(catalog), unless_empty(freshness), unless_empty(provenance),
              unless_empty(lineage), one_of(unless_empty(kind), mirror::object_kind_choices),
              unless_empty(secret), unless_empty(comment), unless_empty(owned_by_pipeline),
              unless_empty(joins), unless_empty(use_count));

  std::string text() const;
};

SearchHit search_hit(const discovery::PipelineHit& hit, const Settings& settings);
SearchHit search_hit(const discovery::TableHit& hit);

/// How a secret was searched or a table described.
struct AnswerSource {
  enum class From { mirror, live };

  std::string secret;
  From from = From::live;
  Instant synced_at;
  std::optional<bool> stale;
  WEIR_RECORD("", secret, one_of(from, "mirror|live"), unless_empty(synced_at),
              unless_empty(stale));

  /// "live", or "from its mirror, synced …".
  std::string how() const;
};

}  // namespace weir::api
