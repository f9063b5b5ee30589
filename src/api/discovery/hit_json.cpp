#include "api/discovery/hit_json.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "databricks/browsing/sql_pieces.h"
#include "pipeline/target.h"

namespace weir::api {

const char* const hit_shape =
    "SearchHit{name: string, source?: string, score: number, why: string, "
    "matches: SearchMatch{field: 'name'|'schema'|'catalog'|'comment'|'tag'|'column'|"
    "'columnComment'|'columnTag', column?: string, text: string, ranges: integer[][]}[], "
    "matchedColumns: string[], tags: string[]|map<string>, truncated?: boolean, "
    "location: {kind: 'databricks'|'objectstore', database?: string, schema?: string, "
    "table?: string, bucket?: string, prefix?: string, format?: string, path?: string, "
    "authority?: string}, "
    "howToQuery: HowToQuery{tool: string, args: map<string>, note?: string}, "
    "description?: string, catalog?: string, freshness?: {state: 'fresh'|'stale'|'unknown', "
    "lastLandedAt?: string, recordCount?: integer, latestRunId?: string}, "
    "provenance?: {latestRunId?: string, configVersion: integer, scriptSha?: string}, "
    "lineage?: {upstream: string[], downstream: string[]}, "
    "secret?: string, comment?: string, ownedByPipeline?: string, "
    "joins?: TableJoin{table: string, direction: 'references'|'referencedBy', columns: string[], "
    "toColumns: string[]}[]}";

namespace {

constexpr size_t most_matches = 8;
constexpr size_t most_matched_columns = 50;
constexpr size_t most_joins = 20;
constexpr size_t longest_comment = 1000;

std::string place_of(const search::Match& match, bool is_pipeline) {
  using enum search::Field;
  switch (match.field) {
    case name: return "its name";
    case schema: return is_pipeline ? "its catalog" : "its schema";
    case catalog: return "its catalog";
    case comment: return is_pipeline ? "its description" : "its comment";
    case tag: return is_pipeline ? "its tags or taps" : "tag " + match.text;
    case column: return "column " + match.column;
    case column_comment: return "the comment of column " + match.column;
    case column_tag: break;
  }
  return "a tag of column " + match.column;
}

/// Names the first place in which each word was found.
std::string why(const search::Hit& hit, bool is_pipeline) {
  if (hit.exactness == search::Exactness::exact) return "exact name";
  if (hit.joined_to) return "joins " + hit.joined_to->qualified();
  std::vector<std::string> named;
  std::vector<std::string> reasons;
  for (const search::Match& match : hit.matches) {
    std::vector<std::string> words;
    for (const std::string& word : match.words) {
      if (std::ranges::contains(named, word)) continue;
      named.push_back(word);
      words.push_back(in_quotes(word));
    }
    if (words.empty()) continue;
    reasons.push_back(fmt("{} in {}{}", listed(words), place_of(match, is_pipeline),
                          match.forgives_typo ? ", but for a typo" : ""));
  }
  if (!reasons.empty()) return join(reasons, "; ");
  return hit.exactness == search::Exactness::none ? "the query has no words" : "its name";
}

Json match_json(const search::Match& match) {
  Json json = {{"field", field_name(match.field)}};
  put_unless_empty(json, "column", match.column);
  json["text"] = match.text;
  json["ranges"] = json_array(match.ranges, [](const search::Range& range) {
    return Json::array({range.begin, range.end});
  });
  return json;
}

void add_reasons(Json& json, const search::Hit& hit, bool is_pipeline) {
  std::vector<std::string> columns;
  for (const search::Match& match : hit.matches) {
    if (!match.column.empty() && (columns.empty() || columns.back() != match.column))
      columns.push_back(match.column);
  }
  if (columns.size() > most_matched_columns || hit.matches.size() > most_matches)
    json["truncated"] = true;
  columns.resize(std::min(columns.size(), most_matched_columns));
  json["score"] = std::round(hit.score * 1000) / 1000;
  json["why"] = why(hit, is_pipeline);
  json["matchedColumns"] = columns;
  json["matches"] = json_array(
      std::span(hit.matches).first(std::min(hit.matches.size(), most_matches)), match_json);
}

Json table_location(const TableName& table) {
  return {{"kind", "databricks"},
          {"database", table.catalog},
          {"schema", table.schema},
          {"table", table.table}};
}

Json pipeline_location(const pipeline::Definition& definition, const Settings& settings) {
  const pipeline::TableFacts table = definition.target->table(settings, definition);
  if (!table.files) return table_location(table.catalog->name);
  Json json = {{"kind", "objectstore"}};
  put_unless_empty(json, "bucket", table.files->bucket);
  json.update(
      {{"prefix", table.files->prefix}, {"format", table.format}, {"path", table.files->location}});
  return json;
}

}  // namespace

Json how_to_query(const TableName& table, const std::optional<pipeline::Definition>& owner) {
  if (owner) {
    return {
        {"tool", owner->target->traits().has_warehouse ? "query_databricks" : "query_objectstore"},
        {"args", {{"pipeline", owner->name}}}};
  }
  return {{"tool", "sql"},
          {"args", {{"sql", databricks::preview_sql(table)}}},
          {"note", "Run this in your warehouse. query_databricks cannot, as it needs a pipeline."}};
}

Json join_json(const search::Join& join) {
  return {{"table", join.table.qualified()},
          {"direction", join.is_parent ? "references" : "referencedBy"},
          {"columns", join.own_columns},
          {"toColumns", join.its_columns}};
}

Json hit_json(const discovery::PipelineHit& hit, const Settings& settings) {
  constexpr std::array states = {"unknown", "fresh", "stale"};
  const pipeline::Definition& definition = hit.definition;
  Json json = {{"name", definition.name},
               {"description", first_code_points(hit.description, longest_comment)},
               {"tags", definition.tags.value_or({})}};
  put_unless_empty(json, "catalog", definition.catalog);
  add_reasons(json, hit.hit, true);
  json["freshness"] = {{"state", states[static_cast<size_t>(hit.freshness)]}};
  json["provenance"] = {{"configVersion", definition.version}};
  if (const auto& run = hit.landed) {
    json["freshness"].update({{"lastLandedAt", iso_instant(run->finished_ms)},
                              {"recordCount", run->written.rows},
                              {"latestRunId", run->id}});
    json["provenance"]["latestRunId"] = run->id;
  }
  put_unless_empty(json["provenance"], "scriptSha", hit.script_sha);
  json["location"] = pipeline_location(definition, settings);
  if (definition.authoritative)
    json["location"]["authority"] = *definition.authoritative ? "authoritative" : "derived";
  json["howToQuery"] = how_to_query({}, definition);
  json["lineage"] = {{"upstream", hit.upstream}, {"downstream", hit.downstream}};
  if (hit.lineage_is_cut) json["truncated"] = true;
  return json;
}

Json hit_json(const discovery::TableHit& hit) {
  const search::Document& table = hit.hit.document;
  const std::vector<search::Join>& joins = hit.hit.joins;
  const std::string_view comment = first_code_points(table.comment, longest_comment);
  Json json = {
      {"name", table.name.qualified()}, {"source", "unity-catalog"}, {"secret", hit.secret}};
  put_unless_empty(json, "comment", comment);
  json["tags"] = table.tags;
  if (hit.owner) json["ownedByPipeline"] = hit.owner->name;
  add_reasons(json, hit.hit, false);
  json["joins"] = json_array(std::span(joins).first(std::min(joins.size(), most_joins)), join_json);
  if (joins.size() > most_joins || comment.size() < table.comment.size()) json["truncated"] = true;
  json["location"] = table_location(table.name);
  json["howToQuery"] = how_to_query(table.name, hit.owner);
  return json;
}

}  // namespace weir::api
