#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "discovery/lineage/graph.h"

namespace weir::discovery::lineage {

struct WalkOptions {
  std::vector<Direction> directions = {Direction::upstream, Direction::downstream};
  int64_t depth = INT64_MAX;
  size_t most_nodes = 200;
  bool with_columns = false;  // Adds the column edges that have no role.
  std::string column;         // Follows this one column, and leaves out what it does not reach.
};

/// A part of the graph. Each list is nearest first.
struct Region {
  std::vector<Node> nodes;  // All, the starting ones among them.
  std::vector<std::string> upstream;
  std::vector<std::string> downstream;
  std::vector<Edge> edges;
  std::vector<ColumnEdge> column_edges;
  std::vector<std::string> warnings;
  bool is_cut = false;  // By `most_nodes`.
};

Result<Region> walk(Graph& graph, const std::vector<std::string>& starts,
                    const WalkOptions& options);

/// A flowchart, in which every name is only text.
std::string to_mermaid(const Region& region);

}  // namespace weir::discovery::lineage
