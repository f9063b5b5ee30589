#include <set>

#include "base/text.h"
#include "discovery/lineage/walk.h"

namespace weir::discovery::lineage {
namespace {

/// In quotes, with all that Mermaid, Markdown or HTML could read as markup written as a code.
std::string mermaid_label(std::string_view text) {
  std::string label = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        is_ascii_letter(c) || is_digit(c) || byte >= 0x80 || std::string_view(" ._-/:").contains(c);
    label += is_plain ? std::string(1, c) : fmt("#{};", static_cast<int>(byte));
  }
  return label + '"';
}

}  // namespace

std::string to_mermaid(const Region& region) {
  std::map<NodeColumn, std::string> keys;
  const auto key = [&](const NodeColumn& place) {
    return keys.emplace(place, fmt("n{}", keys.size())).first->second;
  };
  std::map<std::string, std::set<std::string>> columns;
  std::set<std::pair<std::string, std::string>> joined_by_columns;
  for (const auto& [from, to, confidence, role] : region.column_edges) {
    columns[from.node].insert(from.column);
    columns[to.node].insert(to.column);
    joined_by_columns.emplace(from.node, to.node);
  }
  std::string text = "flowchart LR\n";
  for (const Node& node : region.nodes) {
    const std::string id = node.id();
    const bool has_columns = columns.contains(id);
    text += fmt("  {}{}[{}]\n", has_columns ? "subgraph " : "", key({id}), mermaid_label(id));
    if (!has_columns) continue;
    for (const std::string& column : columns[id])
      text += fmt("    {}[{}]\n", key({id, column}), mermaid_label(column));
    text += "  end\n";
  }
  for (const Edge& edge : region.edges) {
    if (joined_by_columns.contains({edge.from, edge.to})) continue;
    text += fmt("  {} {} {}\n", key({edge.from}), edge.is_historical ? "-. formerly .->" : "-->",
                key({edge.to}));
  }
  for (const auto& [from, to, confidence, role] : region.column_edges) {
    const std::string label = confidence == "inferred" ? confidence : role;
    text +=
        fmt("  {} {} {}\n", key(from), label.empty() ? "-->" : fmt("-. {} .->", label), key(to));
  }
  return text;
}

}  // namespace weir::discovery::lineage
