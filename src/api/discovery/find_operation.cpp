#include <algorithm>

#include "api/discovery/hit_json.h"
#include "api/discovery/operations.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

namespace weir::api {
namespace {

Json secrets_json(const std::vector<discovery::SecretSearch>& secrets) {
  using enum discovery::SecretSearch::Answer;
  Json json = {{"searched", Json::array()}, {"skipped", Json::array()}};
  for (const discovery::SecretSearch& search : secrets) {
    if (search.answer == skipped) {
      json["skipped"].push_back({{"secret", search.secret}, {"reason", search.reason}});
      continue;
    }
    Json source = {{"secret", search.secret}, {"from", search.answer == live ? "live" : "mirror"}};
    if (search.synced_ms) source["syncedAt"] = iso_instant(*search.synced_ms);
    if (search.answer == mirror) source["stale"] = search.is_stale;
    put_unless_empty(source, "liveError", search.reason);
    json["searched"].push_back(search.secret);
    json["sources"].push_back(std::move(source));
  }
  return json;
}

Result<Reply> find_data(const Call& call) {
  constexpr int64_t most_hits = 25;
  const JsonReader& in = call.input;
  const bool live = in["live"].boolean_or(false);
  const discovery::FindRequest request{
      .query = in["query"].text(),
      .limit = static_cast<size_t>(std::min(in["limit"].integer_or(5), most_hits)),
      .with_tables = in["includeUnityCatalog"].boolean_or(live),
      .live = live,
      .rerank = in["ai"].boolean_or(false)};
  const discovery::Found found =
      WEIR_TRY(discovery::find(call.context, clearance_of(call), request));

  Json results = Json::array();
  for (const discovery::PipelineHit& hit : found.pipelines) {
    results.push_back(hit_json(hit, call.context.settings));
    if (request.with_tables) results.back()["source"] = call.context.settings.marker;
  }
  for (const discovery::TableHit& hit : found.tables.hits) results.push_back(hit_json(hit));
  const size_t count = results.size();
  Json body = {{"results", std::move(results)},
               {"count", count},
               {"totalMatches", found.pipelines_total + found.tables.total}};
  if (!found.tables.total_is_exact) body["totalIsLowerBound"] = true;
  if (request.rerank) body["reranked"] = found.reranked;
  if (request.with_tables) body["unityCatalog"] = secrets_json(found.tables.secrets);
  put_unless_empty(body, "warnings", found.warnings);
  return Reply::of(std::move(body));
}

}  // namespace

Operation find_data_operation() {
  using enum ParameterKind;
  return {
      .command = "find",
      .summary = "Find pipelines and Unity Catalog tables from a plain question",
      .details =
          "It searches names, comments, columns and tags. A secret that `weir sync` has "
          "mirrored is answered\nwithout waking a warehouse.\n\n"
          "Examples:\n"
          "  weir find invoices\n"
          "  weir find \"which customers returned an order?\" --unity-catalog",
      .parameters = {{.name = "query",
                      .spelling = "QUERY",
                      .help =
                          "A question, some words or a table's name; empty lists every pipeline",
                      .required = true,
                      .keeps_empty = true},
                     {"includeUnityCatalog", flag, "--unity-catalog",
                      "Also search the tables that Databricks secrets can see"},
                     {.name = "limit",
                      .kind = integer,
                      .spelling = "--limit N",
                      .help = "The most pipelines, and the most tables: 5 by default, up to 25",
                      .least = 1},
                     {"live", flag, "--live",
                      "Search tables through warehouses, even where a mirror is fresh"},
                     {"ai", flag, "--ai", "Have the install's language model order the pipelines"}},
      .capability = "metadata:read",
      .route = "GET /api/v1/catalog/find",
      .tool = "find_data",
      .handler = find_data,
      .result = fmt("{results: {}[], count: integer, totalMatches: integer, "
                    "totalIsLowerBound?: boolean, reranked?: boolean, warnings?: string[], "
                    "unityCatalog?: {searched: string[], "
                    "skipped: {secret: string, reason: string}[], sources?: {secret: string, "
                    "from: 'mirror'|'live', syncedAt?: string, stale?: boolean, "
                    "liveError?: string}[]}}",
                    hit_shape),
      .guidance =
          "Start here when you do not know where some data is, and before you create a "
          "pipeline. Set include_unity_catalog to search Databricks tables too. It matches "
          "words in metadata, not values in rows or synonyms, so try other words if nothing "
          "fits. Each hit says why it matched and how to query it; call describe_table for "
          "a table's columns. A secret under unityCatalog.skipped was not searched.",
      .checks_scopes = true};
}

}  // namespace weir::api
