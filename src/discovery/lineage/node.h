#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mirror/store/mirror.h"

namespace weir::discovery::lineage {

using mirror::Direction;

enum class NodeType { source, tap, pipeline, dataset, catalog };

/// As ids spell them, in the enum's order.
const std::vector<std::string>& node_type_names();

struct Node {
  NodeType type = NodeType::dataset;
  std::string name;  // A dataset's starts with "databricks:" or "objectstore:".
  std::string catalog;
  std::vector<std::string> tags;
  std::string format;  // Of a dataset: "iceberg", "view" and so on.
  std::optional<bool> authoritative;
  std::string workspace;  // Of a table in Unity Catalog, where that is known.
  std::string pipeline;   // The node of the pipeline that it is, feeds or is written by.

  std::string id() const { return node_type_names()[static_cast<size_t>(type)] + ":" + name; }
};

constexpr std::string_view table_prefix = "databricks:";

struct Edge {
  std::string from;
  std::string to;
  std::string evidence;  // "definition", "runs" or "warehouse".
  bool is_historical = false;

  const std::string& far_end(Direction way) const { return way == Direction::upstream ? from : to; }
};

struct NodeColumn {
  std::string node;
  std::string column;

  auto operator<=>(const NodeColumn&) const = default;
};

struct ColumnEdge {
  NodeColumn from;
  NodeColumn to;
  std::string confidence;  // "exact", "inferred" or, from the warehouse, "observed".
  std::string role;        // Empty where `to` is made from `from`, else a `sql::RowCondition`'s.

  const NodeColumn& far_end(Direction way) const { return way == Direction::upstream ? from : to; }
  const NodeColumn& near_end(Direction way) const { return way == Direction::upstream ? to : from; }
};

}  // namespace weir::discovery::lineage
