#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/loading/run_replies.h"
#include "base/json_record.h"
#include "discovery/lineage/walk.h"

namespace weir::api {

/// How a pipeline's columns map from its source to its table.
struct PipelineColumns {
  enum class Op { passthrough, drop, rename, derive, system };
  struct Mapping {
    std::vector<std::string> from;
    std::string to;
    Op op{};
    std::string confidence, evidence;
    WEIR_RECORD("ColumnMapping", from, unless_empty(to),
                one_of(op, "passthrough|drop|rename|derive|system"),
                one_of(confidence, "exact|inferred|system"), unless_empty(evidence));
  };
  struct Condition : sql::RowCondition {
    WEIR_RECORD("RowCondition", column, one_of(role, "filter|join|group|sort"));
  };
  struct Step {
    std::string kind = "none";
    WEIR_RECORD("", one_of(kind, "none|sql|command"));
  };
  struct ModelUse {
    bool available = false, computed = false;
    Instant computed_at;
    std::string model;
    WEIR_RECORD("", available, computed, unless_empty(computed_at), unless_empty(model));
  };

  std::string pipeline, destination_schema;
  int64_t version = 0;
  std::vector<std::string> source_fields, destination_fields, unresolved, warnings;
  Step transformation;
  std::vector<Mapping> edges;
  std::vector<Condition> conditions;
  TextMap unresolved_reasons;
  ModelUse inferred;
  WEIR_RECORD("ColumnLineage", pipeline, version, constant("versionSource", "current"),
              source_fields, destination_fields, one_of(destination_schema, "declared|inherited"),
              transformation, edges, unless_empty(conditions), unresolved, unresolved_reasons,
              inferred, unless_empty(warnings));
};

PipelineColumns shown_columns(const pipeline::Definition& definition,
                              const pipeline::ColumnLineage& lineage, const Settings& settings);

/// A part of the lineage graph. It has `node`, `upstream` and `downstream` where the walk had a
/// start, and otherwise `nodes`.
struct ShownLineage {
  struct Vertex {
    std::string id, type, name, catalog, format, authority;
    std::vector<std::string> tags;
    WEIR_RECORD("LineageNode", id, one_of(type, "source|tap|pipeline|dataset|catalog"), name,
                unless_empty(catalog), unless_empty(tags), unless_empty(format),
                one_of(unless_empty(authority), "authoritative|derived"));
  };
  struct Arc : discovery::lineage::Edge {
    WEIR_RECORD("LineageEdge", from, to, renamed("historical", is_historical),
                one_of(evidence, "definition|runs|warehouse"));
  };
  struct ColumnArc {
    std::string from, from_column, to, to_column, confidence, role;
    WEIR_RECORD("ColumnEdge", from, from_column, to, to_column,
                one_of(confidence, "exact|inferred|observed"),
                one_of(unless_empty(role), "filter|join|group|sort"));
  };
  struct LastLoad {
    std::string state = "unknown";
    Instant last_landed_at;
    std::optional<int64_t> record_count;
    std::string latest_run_id;
    WEIR_RECORD("", one_of(state, "fresh|stale|unknown"), unless_empty(last_landed_at),
                unless_empty(record_count), unless_empty(latest_run_id));
  };

  std::optional<Vertex> node;
  std::vector<Vertex> upstream, downstream, nodes;
  std::vector<Arc> edges;
  std::vector<ColumnArc> column_edges;
  bool truncated = false;
  std::optional<LastLoad> freshness;
  std::optional<std::vector<RunSummary>> runs;
  std::optional<PipelineColumns> columns;
  std::string mermaid;
  std::vector<std::string> warnings;
  WEIR_RECORD("Lineage", unless_empty(node), only_if(upstream, node.has_value()),
              only_if(downstream, node.has_value()), only_if(nodes, !node), edges,
              unless_empty(column_edges), unless_empty(truncated), unless_empty(freshness),
              unless_empty(runs), unless_empty(columns), unless_empty(mermaid), warnings);

  std::string text() const;
};

/// `start` is a node's id, or empty for the whole graph.
ShownLineage shown_region(const discovery::lineage::Region& region, const std::string& start);

}  // namespace weir::api
