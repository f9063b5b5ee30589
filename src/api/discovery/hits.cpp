#include "api/discovery/hits.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "api/mirror/operations.h"
#include "api/reply_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "databricks/browsing/sql_pieces.h"
#include "pipeline/target.h"

namespace weir::api {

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
  if (hit.is_near_in_meaning) reasons.emplace_back("near in meaning");
  if (!reasons.empty()) return join(reasons, "; ");
  return hit.exactness == search::Exactness::none ? "the query has no words" : "its name";
}

ShownMatch shown_match(const search::Match& match) {
  return {match.field, match.column, match.text,
          each_of(match.ranges, [](const search::Range& range) {
            return std::vector{static_cast<int64_t>(range.begin), static_cast<int64_t>(range.end)};
          })};
}

SearchHit with_reasons(const search::Hit& hit, bool is_pipeline) {
  std::vector<std::string> columns;
  for (const search::Match& match : hit.matches) {
    if (!match.column.empty() && (columns.empty() || columns.back() != match.column))
      columns.push_back(match.column);
  }
  const bool is_cut = columns.size() > most_matched_columns || hit.matches.size() > most_matches;
  columns.resize(std::min(columns.size(), most_matched_columns));
  return {
      .score = std::round(hit.score * 1000) / 1000,
      .why = why(hit, is_pipeline),
      .matches = each_of(std::span(hit.matches).first(std::min(hit.matches.size(), most_matches)),
                         shown_match),
      .matched_columns = std::move(columns),
      .truncated = is_cut};
}

HitLocation table_location(const TableName& table) {
  return {"databricks", table.catalog, table.schema, table.table};
}

HitLocation pipeline_location(const pipeline::Definition& definition, const Settings& settings) {
  const pipeline::TableFacts table = definition.target->table(settings, definition);
  if (!table.files) return table_location(table.catalog.value().name);
  return {.kind = "objectstore",
          .bucket = table.files->bucket,
          .prefix = table.files->prefix,
          .format = table.format,
          .path = table.files->location};
}

}  // namespace

std::string HowToQuery::text() const {
  if (args.contains("sql")) return args.at("sql");
  if (args.contains("pipeline"))
    return fmt("{} query --pipeline {}", own_command(), shell_word(args.at("pipeline")));
  return "";
}

HowToQuery how_to_query(const TableName& table, const std::optional<pipeline::Definition>& owner) {
  if (owner) {
    return {owner->target->traits().has_warehouse ? "query_databricks" : "query_objectstore",
            {{"pipeline", owner->name}}};
  }
  return {"sql",
          {{"sql", databricks::preview_sql(table)}},
          "Run this in your warehouse, or with query_unity_catalog and this secret. "
          "query_databricks cannot, as it needs a pipeline."};
}

TableJoin table_join(const search::Join& join) {
  return {join.table.qualified(), join.is_parent ? "references" : "referencedBy", join.own_columns,
          join.its_columns};
}

SearchHit search_hit(const discovery::PipelineHit& hit, const Settings& settings) {
  const pipeline::Definition& definition = hit.definition;
  SearchHit shown = with_reasons(hit.hit, true);
  shown.name = definition.name;
  shown.description = first_code_points(hit.description, longest_comment);
  shown.tags = definition.tags.value_or({});
  shown.catalog = definition.catalog;
  shown.freshness = {hit.freshness};
  if (const auto& run = hit.landed)
    shown.freshness = {hit.freshness, {run->finished_ms}, run->written.rows, run->id};
  shown.provenance = {definition.version, shown.freshness->latest_run_id, hit.script_sha};
  shown.location = pipeline_location(definition, settings);
  if (definition.authoritative)
    shown.location.authority = *definition.authoritative ? "authoritative" : "derived";
  shown.how_to_query = how_to_query({}, definition);
  shown.lineage = {hit.upstream, hit.downstream};
  shown.truncated |= hit.lineage_is_cut;
  return shown;
}

SearchHit search_hit(const discovery::TableHit& hit) {
  const search::Document& found = hit.hit.document;
  const std::vector<search::Join>& joins = hit.hit.joins;
  SearchHit shown = with_reasons(hit.hit, false);
  shown.name = found.name.qualified();
  shown.source = "unity-catalog";
  shown.kind = found.kind;
  shown.secret = hit.secret;
  shown.comment = first_code_points(found.comment, longest_comment);
  shown.tags = found.tags;
  if (hit.owner) shown.owned_by_pipeline = hit.owner->name;
  shown.joins = each_of(std::span(joins).first(std::min(joins.size(), most_joins)), table_join);
  shown.use_count = hit.hit.reads;
  shown.truncated |= joins.size() > most_joins || shown.comment.size() < found.comment.size();
  shown.location = table_location(found.name);
  shown.how_to_query = how_to_query(found.name, hit.owner);
  if (found.kind != ObjectKind::table) {
    shown.how_to_query = {"describe_object",
                          {{"secret", hit.secret},
                           {"name", shown.name},
                           {"kind", std::string(to_string(found.kind))}}};
  }
  return shown;
}

std::string SearchHit::text() const {
  const std::string what = kind ? fmt("{}, through {}", to_string(*kind), secret) : "pipeline";
  const auto* named_tags = std::get_if<TextMap>(&tags);
  std::string loaded;
  if (freshness && !freshness->last_landed_at.empty()) {
    loaded = fmt("{} UTC{}", short_time(freshness->last_landed_at),
                 freshness->state == discovery::Freshness::stale ? " (stale)" : "");
  }
  return printable(fmt("{}  ({})", name, what)) + "\n" +
         fact("About", first_code_points(description.value_or(comment), 200)) +
         fact("Matched", why) +
         fact("Tags",
              named_tags != nullptr ? tag_list(*named_tags) : join(std::get<0>(tags), ", ")) +
         fact("Joins", joins ? join(each_of(*joins, &TableJoin::table), ", ") : "") +
         fact("Used", use_count > 0 ? count_of(use_count, "time") + " lately" : "") +
         fact("Pipeline", owned_by_pipeline) + fact("Loaded", loaded) +
         fact("Query", how_to_query.text()) + "\n";
}

std::string AnswerSource::how() const {
  if (from == From::live) return "live";
  if (synced_at.empty()) return "from its incomplete mirror";
  return fmt("from its {}mirror, synced {} UTC", stale.value_or(false) ? "stale " : "",
             short_time(synced_at));
}

}  // namespace weir::api
