#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discovery/find/ownership.h"
#include "pipeline/definition.h"
#include "pipeline/run.h"
#include "search/search.h"

namespace weir::discovery {

struct FindRequest {
  std::string query;
  size_t limit = 5;  // For pipelines and for tables, each.
  bool with_tables = false;
  bool live = false;  // Ask warehouses even where a mirror is fresh.
  bool rerank = false;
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
  std::vector<TableHit> hits;  // The owned first.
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

/// No workspace and no language model can make it fail.
Result<Found> find(const pipeline::Context& context, const Clearance& clearance,
                   const FindRequest& request);

}  // namespace weir::discovery
