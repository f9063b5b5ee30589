#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "discovery/find/ownership.h"
#include "pipeline/definition.h"
#include "pipeline/run.h"
#include "search/search.h"

namespace weir::discovery {

/// Where to look for Unity Catalog's objects.
enum class Sources {
  none,
  mirrors,  // However old they are. It never calls a workspace.
  all,      // A warehouse answers for a secret whose mirror is old or missing.
};

struct FindRequest {
  std::string query;
  size_t limit = 5;  // For pipelines and for tables, each.
  Sources sources = Sources::none;
  bool live = false;  // Ask warehouses even where a mirror is fresh.
  bool rerank = false;
  /// A table ranks by its match alone, and not by whether a pipeline owns it.
  bool is_best_first = false;
};

enum class Freshness { unknown, fresh, stale };

struct PipelineHit {
  pipeline::Definition definition;
  search::Hit hit;
  std::string description;
  Freshness freshness = Freshness::unknown;
  std::optional<pipeline::Run> landed;  // The last run that succeeded.
  std::string script_sha;
  std::vector<std::string> upstream;  // Nodes of the lineage graph.
  std::vector<std::string> downstream;
  bool lineage_is_cut = false;
};

struct TableHit {
  search::Hit hit;
  std::string secret;
  std::optional<pipeline::Definition> owner;
};

/// How one secret was searched, or why it was not.
struct SecretSearch {
  enum class Answer { skipped, live, mirror };

  std::string secret;
  Answer answer = Answer::skipped;
  std::optional<int64_t> synced_ms;  // Of a mirror that has completed a sync.
  bool is_stale = false;
  std::string reason;  // Why its warehouse did not answer.
};

struct FoundTables {
  std::vector<TableHit> hits;  // The owned first, unless the best are asked for first.
  int64_t total = 0;
  bool total_is_exact = true;
  std::vector<SecretSearch> secrets;
};

struct Found {
  std::vector<PipelineHit> pipelines;
  int64_t pipelines_total = 0;
  FoundTables tables;
  bool reranked = false;
  std::vector<std::string> warnings;
};

/// Both kinds of hit in one list, each kind in its own order. With `is_best_first` they are merged
/// by how well they match, and a table is left out that comes after its own pipeline.
std::vector<std::variant<const PipelineHit*, const TableHit*>> in_order(const Found& found,
                                                                        bool is_best_first);

/// No workspace and no language model can make it fail.
Result<Found> find(const pipeline::Context& context, const Clearance& clearance,
                   const FindRequest& request);

}  // namespace weir::discovery
