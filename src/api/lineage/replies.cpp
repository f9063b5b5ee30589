#include "api/lineage/replies.h"

#include <algorithm>
#include <map>
#include <set>

#include "api/reply.h"
#include "api/reply_text.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::api {
namespace {

using discovery::lineage::Node;

ShownLineage::Vertex shown_node(const Node& node) {
  ShownLineage::Vertex shown{
      node.id(),   discovery::lineage::node_type_names()[static_cast<size_t>(node.type)],
      node.name,   node.catalog,
      node.format, "",
      node.tags};
  if (node.authoritative) shown.authority = *node.authoritative ? "authoritative" : "derived";
  return shown;
}

PipelineColumns::Mapping mapping_of(const pipeline::Derivation& column) {
  using Op = PipelineColumns::Op;
  Op op = Op::derive;
  if (column.is_copy) op = column.inputs.at(0) == column.name ? Op::passthrough : Op::rename;
  return {column.inputs, column.name, op, column.evidence.empty() ? "exact" : "inferred",
          column.evidence};
}

/// Draws the graph as trees, with the column mappings under the node that each leads to.
class LineageTree {
 public:
  explicit LineageTree(const ShownLineage& graph) : graph_(graph) {
    for (const auto* list : {&graph.nodes, &graph.upstream, &graph.downstream}) {
      for (const ShownLineage::Vertex& node : *list) add_label(node);
    }
    if (graph.node) add_label(*graph.node);
  }

  /// Empty where nothing lies that way.
  std::string draw(const std::string& root, bool is_down) {
    const std::string below = branches(root, is_down, "  ");
    return below.empty() ? "" : fmt("  {}\n{}", labels_[root], below);
  }

  const std::string& label(const std::string& id) { return labels_[id]; }

 private:
  void add_label(const ShownLineage::Vertex& node) {
    labels_[node.id] = printable(node.id + (node.format.empty() ? "" : fmt(" ({})", node.format)));
  }

  std::vector<std::string> mappings(const ShownLineage::Arc& edge) const {
    std::vector<std::string> targets;
    std::map<std::string, std::vector<std::string>> sources;
    std::set<std::string> inferred;
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> decided;
    for (const ShownLineage::ColumnArc& column : graph_.column_edges) {
      if (column.from != edge.from || column.to != edge.to) continue;
      if (!column.role.empty()) {
        decided[{column.from_column, column.role}].push_back(column.to_column);
        continue;
      }
      if (!sources.contains(column.to_column)) targets.push_back(column.to_column);
      sources[column.to_column].push_back(column.from_column);
      if (column.confidence == "inferred") inferred.insert(column.to_column);
    }
    std::vector<std::string> lines;
    std::vector<std::string> same;
    for (const std::string& target : targets) {
      const std::string from = join(sources[target], ", ");
      if (from == target && !inferred.contains(target)) {
        same.push_back(target);
      } else {
        lines.push_back(
            fmt("{} → {}{}", from, target, inferred.contains(target) ? " (inferred)" : ""));
      }
    }
    if (!same.empty()) lines.insert(lines.begin(), join(same, ", "));
    for (const auto& [condition, names] : decided)
      lines.push_back(fmt("{} → {} ({})", condition.first, join(names, ", "), condition.second));
    return lines;
  }

  std::string branches(const std::string& id, bool is_down, const std::string& margin) {
    drawn_.insert(id);
    std::vector<ShownLineage::Arc> edges = graph_.edges;
    std::erase_if(edges, [&](const auto& edge) { return (is_down ? edge.from : edge.to) != id; });
    std::string text;
    for (const ShownLineage::Arc& edge : edges) {
      const bool is_last = &edge == &edges.back();
      const std::string& next = is_down ? edge.to : edge.from;
      const std::string inner = margin + (is_last ? "   " : "│  ");
      const bool is_repeat = drawn_.contains(next);
      text += fmt("{}{}{}{}{}\n", margin, is_last ? "└─ " : "├─ ", labels_[next],
                  edge.is_historical ? ", formerly" : "", is_repeat ? ", as above" : "");
      const std::string below = is_repeat ? "" : branches(next, is_down, inner);
      for (const std::string& line : mappings(edge))
        text += fmt("{}{}{}\n", inner, below.empty() ? "   " : "│  ", printable(line));
      text += below;
    }
    return text;
  }

  const ShownLineage& graph_;
  TextMap labels_;
  std::set<std::string> drawn_;
};

std::string whole_lineage(const ShownLineage& graph) {
  LineageTree tree(graph);
  std::vector<std::string> trees;
  for (const ShownLineage::Vertex& node : graph.nodes) {
    if (!std::ranges::contains(graph.edges, node.id, &ShownLineage::Arc::to))
      trees.push_back(tree.draw(node.id, true));
  }
  return trees.empty() ? fmt("No lineage yet. Start with: {} load FILE\n", own_command())
                       : join(trees, "\n");
}

/// What the trees cannot show: columns that lead nowhere, and why a model inferred a mapping.
std::string column_notes(const PipelineColumns& columns) {
  std::string text;
  std::vector<std::string> dropped;
  for (const PipelineColumns::Mapping& edge : columns.edges) {
    if (edge.op == PipelineColumns::Op::drop) dropped.append_range(edge.from);
    if (!edge.evidence.empty()) text += fact("Evidence", fmt("{}: {}", edge.to, edge.evidence));
  }
  const auto conditions = each_of(columns.conditions, [](const PipelineColumns::Condition& one) {
    return fmt("{} ({})", one.column, one.role);
  });
  text = fact("Decide rows", join(conditions, ", ")) + fact("Dropped", join(dropped, ", ")) +
         fact("Model", columns.inferred.model) + text;
  return text.empty() ? "" : fmt("\nColumns of {}\n{}", printable(columns.pipeline), text);
}

}  // namespace

ShownLineage shown_region(const discovery::lineage::Region& region, const std::string& start) {
  const auto by_id = [&](const std::string& id) {
    return shown_node(*std::ranges::find(region.nodes, id, &Node::id));
  };
  ShownLineage shown{.edges = each_as<ShownLineage::Arc>(region.edges), .truncated = region.is_cut};
  for (const auto& [from, to, confidence, role] : region.column_edges)
    shown.column_edges.push_back({from.node, from.column, to.node, to.column, confidence, role});
  if (start.empty()) {
    shown.nodes = each_of(region.nodes, shown_node);
  } else {
    shown.node = by_id(start);
    shown.upstream = each_of(region.upstream, by_id);
    shown.downstream = each_of(region.downstream, by_id);
  }
  return shown;
}

std::string ShownLineage::text() const {
  if (!mermaid.empty()) return mermaid;
  if (!node) return whole_lineage(*this);
  std::vector<std::string> parts;
  if (!upstream.empty()) parts.push_back("Upstream\n" + LineageTree(*this).draw(node->id, false));
  if (!downstream.empty())
    parts.push_back("Downstream\n" + LineageTree(*this).draw(node->id, true));
  if (parts.empty())
    parts.push_back(
        fmt("Nothing is known to lie that way from {}.\n", LineageTree(*this).label(node->id)));
  return join(parts, "\n") + (columns ? column_notes(*columns) : "");
}

PipelineColumns shown_columns(const pipeline::Definition& definition,
                              const pipeline::ColumnLineage& lineage, const Settings& settings) {
  using Op = PipelineColumns::Op;
  PipelineColumns shown{definition.name,
                        definition.destination_fields.empty() ? "inherited" : "declared",
                        definition.version, column_names(lineage.source)};
  if (!definition.transformation.sql.empty()) shown.transformation.kind = "sql";
  if (!definition.transformation.command.empty()) shown.transformation.kind = "command";
  for (const pipeline::Derivation& column : lineage.columns) {
    shown.destination_fields.push_back(column.name);
    if (column.unresolved.empty()) {
      shown.edges.push_back(mapping_of(column));
    } else {
      shown.unresolved.push_back(column.name);
      shown.unresolved_reasons[column.name] = column.unresolved;
    }
  }
  shown.conditions = each_as<PipelineColumns::Condition>(lineage.conditions);
  for (const std::string& name : lineage.dropped())
    shown.edges.push_back({{name}, "", Op::drop, lineage.opaque ? "inferred" : "exact"});
  for (const std::string& name : lineage.stamped) {
    shown.destination_fields.push_back(name);
    shown.edges.push_back({{}, name, Op::system, "system"});
  }
  const bool may_infer = lineage.opaque && !settings.ai_secret.empty();
  shown.inferred = {may_infer};
  if (const auto& inference = lineage.inference)
    shown.inferred = {may_infer, true, {inference->computed_ms}, inference->model};
  return shown;
}

}  // namespace weir::api
