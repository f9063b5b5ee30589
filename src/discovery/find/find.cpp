#include "discovery/find/find.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "base/wording.h"
#include "discovery/find/embeddings.h"
#include "discovery/find/glossary.h"
#include "discovery/find/pipeline_search.h"
#include "discovery/find/rerank.h"
#include "discovery/find/table_search.h"

namespace weir::discovery {
namespace {

std::string mirror_warning(const SecretSearch& search) {
  return fmt("secret {} was answered from its mirror, which {}, because the live search failed: {}",
             in_quotes(search.secret),
             search.synced_ms ? "last synced at " + iso_instant(*search.synced_ms)
                              : "has never completed a sync",
             search.reason);
}

}  // namespace

std::vector<std::variant<const PipelineHit*, const TableHit*>> in_order(const Found& found,
                                                                        bool is_best_first) {
  const auto merit = [](const search::Hit& hit) { return std::pair(hit.exactness, hit.own_score); };
  std::vector<std::variant<const PipelineHit*, const TableHit*>> hits;
  auto next = found.pipelines.begin();
  for (const TableHit& table : found.tables.hits) {
    while (next != found.pipelines.end() &&
           (!is_best_first || merit(next->hit) >= merit(table.hit)))
      hits.emplace_back(&*next++);
    const auto owns = [&](const PipelineHit& hit) {
      return table.owner && hit.definition.name == table.owner->name;
    };
    if (std::none_of(found.pipelines.begin(), next, owns)) hits.emplace_back(&table);
  }
  while (next != found.pipelines.end()) hits.emplace_back(&*next++);
  return hits;
}

Result<Found> find(const pipeline::Context& context, const Clearance& clearance,
                   const FindRequest& request) {
  const Ownership ownership = WEIR_TRY(Ownership::read(context, clearance));
  const search::Query query = expanded(search::Query::parse(request.query),
                                       WEIR_TRY(GlossaryStore(context.database).groups()));
  Found found =
      WEIR_TRY(search_pipelines(context, clearance, ownership.pipelines(), query,
                                std::max(request.limit, request.rerank ? most_reranked : 0)));
  if (request.rerank && found.pipelines.size() > 1) {
    const Status reranked = rerank(context, request.query, found.pipelines);
    found.reranked = reranked.has_value();
    if (!reranked) found.warnings.push_back(reranked.error().within("not reranked").describe());
  }
  found.pipelines.resize(std::min(found.pipelines.size(), request.limit));

  if (request.sources != Sources::none) {
    search::Request wanted{query, request.limit};
    const auto meaning = meaning_of(context, request.query);
    if (meaning) wanted.meaning = *meaning;
    if (!meaning)
      found.warnings.push_back(meaning.error().within("not searched by meaning").describe());
    found.tables = WEIR_TRY(
        search_tables(context, clearance, ownership, found.pipelines, request, std::move(wanted)));
  }
  for (const SecretSearch& search : found.tables.secrets) {
    if (search.answer == SecretSearch::Answer::mirror && !search.reason.empty())
      found.warnings.push_back(mirror_warning(search));
  }
  WEIR_TRY(context.cancellation.check());
  return found;
}

}  // namespace weir::discovery
