#include "discovery/lineage/walk.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"

namespace weir::discovery::lineage {
namespace {

class Walker {
 public:
  Walker(Graph& graph, const WalkOptions& options) : graph_(graph), options_(options) {}

  Result<Region> walk(const std::vector<std::string>& starts) {
    std::vector<NodeColumn> first;
    for (const std::string& id : starts) {
      if (admit(id)) first.push_back({id, unicode_lower(options_.column)});
    }
    if (!options_.column.empty()) WEIR_TRY(check_column(first.at(0)));
    for (const Direction direction : options_.directions) WEIR_TRY(spread(first, direction));
    if (options_.with_columns && options_.column.empty()) WEIR_TRY(add_all_columns());
    if (options_.with_columns || !options_.column.empty()) WEIR_TRY(warn_of_unresolved());
    return std::move(region_);
  }

 private:
  bool admit(const std::string& id) {
    if (admitted_.contains(id)) return true;
    if (admitted_.size() >= options_.most_nodes) {
      region_.is_cut = true;
      return false;
    }
    admitted_.insert(id);
    region_.nodes.push_back(graph_.nodes().at(id));
    return true;
  }

  void keep(const Edge& edge) {
    if (kept_edges_.emplace(edge.from, edge.to).second) region_.edges.push_back(edge);
  }

  void keep(const ColumnEdge& edge) {
    if (kept_columns_.emplace(edge.from, edge.to, edge.role).second)
      region_.column_edges.push_back(edge);
  }

  /// Breadth first, so that what a limit cuts is the farthest.
  Status spread(std::vector<NodeColumn> front, Direction direction) {
    auto& reached = direction == Direction::upstream ? region_.upstream : region_.downstream;
    std::set<NodeColumn> seen(front.begin(), front.end());
    for (int64_t depth = 0; depth < options_.depth && !front.empty(); ++depth) {
      for (const NodeColumn& place : std::exchange(front, {})) {
        for (const NodeColumn& next : WEIR_TRY(step(place, direction))) {
          if (!seen.insert(next).second) continue;
          front.push_back(next);
          if (!std::ranges::contains(reached, next.node)) reached.push_back(next.node);
        }
      }
    }
    return {};
  }

  Result<std::vector<NodeColumn>> step(const NodeColumn& place, Direction direction) {
    std::vector<NodeColumn> next;
    if (place.column.empty()) {
      for (const Edge& edge : WEIR_TRY(graph_.edges(place.node, direction))) {
        if (!admit(edge.far_end(direction))) continue;
        keep(edge);
        next.push_back({edge.far_end(direction)});
      }
      return next;
    }
    for (const ColumnEdge& edge : WEIR_TRY(graph_.column_edges(place.node, direction))) {
      if (edge.near_end(direction).column != place.column || !admit(edge.far_end(direction).node))
        continue;
      keep(edge);
      keep(Edge{edge.from.node, edge.to.node,
                edge.confidence == "observed" ? "warehouse" : "definition"});
      next.push_back(edge.far_end(direction));
    }
    return next;
  }

  /// A mistyped name would otherwise look like a column that nothing depends on.
  Status check_column(const NodeColumn& start) {
    std::set<std::string> known;
    for (const Direction direction : {Direction::upstream, Direction::downstream}) {
      for (const ColumnEdge& edge : WEIR_TRY(graph_.column_edges(start.node, direction)))
        known.insert(edge.near_end(direction).column);
    }
    if (known.contains(start.column)) return {};
    const std::string guess = did_you_mean(start.column, {known.begin(), known.end()});
    region_.warnings.push_back(fmt("no lineage is known for the column {} of {}.{}{}",
                                   in_quotes(start.column), start.node, guess.empty() ? "" : " ",
                                   guess));
    return {};
  }

  Status add_all_columns() {
    for (const Node& node : region_.nodes) {
      for (const ColumnEdge& edge : WEIR_TRY(graph_.column_edges(node.id(), Direction::upstream))) {
        if (edge.role.empty() && kept_edges_.contains({edge.from.node, edge.to.node})) keep(edge);
      }
    }
    return {};
  }

  Status warn_of_unresolved() {
    std::set<const pipeline::Definition*> seen = {nullptr};
    for (const Node& node : region_.nodes) {
      const pipeline::Definition* definition = graph_.pipeline_of(node.id());
      if (!seen.insert(definition).second) continue;
      const pipeline::ColumnLineage lineage = WEIR_TRY(graph_.columns_of(*definition));
      if (lineage.columns.empty()) {
        region_.warnings.push_back(
            fmt("the columns of {} are not known until it has loaded something", definition->name));
      }
      std::map<std::string, std::vector<std::string>> by_reason;
      if (!lineage.unresolved_conditions.empty())
        by_reason[lineage.unresolved_conditions].emplace_back("what decides its rows");
      for (const pipeline::Derivation& column : lineage.columns) {
        if (!column.unresolved.empty()) by_reason[column.unresolved].push_back(column.name);
      }
      for (const auto& [reason, names] : by_reason) {
        region_.warnings.push_back(
            fmt("unresolved in {}: {} ({}){}", definition->name, listed(names), reason,
                lineage.opaque && !lineage.inference ? ". --infer asks a language model." : ""));
      }
    }
    return {};
  }

  Graph& graph_;
  const WalkOptions& options_;
  Region region_;
  std::set<std::string> admitted_;
  std::set<std::pair<std::string, std::string>> kept_edges_;
  std::set<std::tuple<NodeColumn, NodeColumn, std::string>> kept_columns_;
};

}  // namespace

Result<Region> walk(Graph& graph, const std::vector<std::string>& starts,
                    const WalkOptions& options) {
  return Walker(graph, options).walk(starts);
}

}  // namespace weir::discovery::lineage
