#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "sql/lineage/binding.h"

namespace weir::sql::lineage {
namespace {

using Offers = std::vector<Offered>;

Offers::iterator find_bare(Offers& columns, const std::string& name) {
  return std::ranges::find_if(columns, [&](const Offered& column) {
    return !column.needs_table && equal_ignoring_case(column.flow.name, name);
  });
}

std::vector<std::string> shared_names(const Offers& left, Offers& right) {
  std::vector<std::string> names;
  for (const auto& [table, flow, needs_table] : left) {
    if (!needs_table && !flow.name.empty() && find_bare(right, flow.name) != right.end())
      names.push_back(flow.name);
  }
  return names;
}

Offers trace_join(const Json& node, const Scope& outer) {
  Offers left = trace_from(member(node, "left"), outer);
  const std::string side = word(node, "join_type");
  Offers right = trace_from(member(node, "right"), {.outer = &outer, .columns = left});
  Scope both{.outer = &outer, .columns = left};
  both.columns.append_range(right);
  outer.add_condition("join", trace_expression(member(node, "condition"), both));
  const bool keeps_left_only = side == "SEMI" || side == "ANTI";
  const auto not_followed = [&](std::string reason) {
    const Flow gap = Flow::gap(std::move(reason));
    outer.add_condition("join", gap);
    if (keeps_left_only) return left;
    return Offers(1, Offered{.flow = gap});
  };

  const bool is_natural = word(node, "ref_type") == "NATURAL";
  const auto is_gap = [](const Offered& column) { return column.flow.is_gap; };
  if ((is_natural || !member(node, "using_columns").empty()) &&
      (std::ranges::any_of(left, is_gap) || std::ranges::any_of(right, is_gap))) {
    return not_followed("it comes through a join on columns that are not all known");
  }
  for (const std::string& name :
       is_natural ? shared_names(left, right) : words(node, "using_columns")) {
    const auto first = find_bare(left, name);
    const auto second = find_bare(right, name);
    if (first == left.end() || second == right.end())
      return not_followed(fmt("the join on {} could not be followed", name));
    outer.add_condition("join", first->flow);
    outer.add_condition("join", second->flow);
    if (keeps_left_only) continue;
    Flow joined = side == "RIGHT" ? second->flow : first->flow;
    if (side == "FULL" || side == "OUTER") joined.unite(second->flow);
    first->needs_table = second->needs_table = true;
    left.insert(first, {.flow = std::move(joined)});
  }
  if (!keeps_left_only) left.append_range(right);
  return left;
}

Flows trace_values(const Json& node, const Scope& scope) {
  Flows flows;
  for (const Json& row : member(node, "values")) {
    flows.resize(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      flows[i].name = fmt("col{}", i);
      flows[i].read(trace_expression(row[i], scope));
    }
  }
  return flows;
}

/// Those that a query may use each make one column.
Flows trace_table_function(const Json& node, const Scope& scope) {
  const Json& call = member(node, "function");
  Flows flows = {trace_expression(call, scope)};
  flows[0].name = word(call, "function_name");
  if (word(node, "with_ordinality") == "WITH_ORDINALITY") {
    flows.push_back(flows[0]);
    flows[1].name = "ordinality";
  }
  return flows;
}

Flows trace_table(const Json& node, const Scope& scope) {
  const std::string type = word(node, "type");
  if (type == "EMPTY") return {};
  if (type == "SUBQUERY") return trace_query(member(member(node, "subquery"), "node"), scope);
  if (type == "EXPRESSION_LIST") return trace_values(node, scope);
  if (type == "TABLE_FUNCTION") return trace_table_function(node, scope);
  if (const NamedTable* named = scope.find_table(word(node, "table_name"))) {
    for (const auto& [role, flow] : named->conditions) scope.add_condition(role, flow);
    return named->flows;
  }
  const Flow gap =
      Flow::gap(fmt("it comes from {}", type == "PIVOT" ? "a PIVOT or UNPIVOT" : type));
  scope.add_condition("group", gap);
  return {gap};
}

}  // namespace

std::vector<Offered> trace_from(const Json& node, const Scope& outer) {
  if (word(node, "type") == "JOIN") return trace_join(node, outer);
  std::string name = word(node, "alias");
  if (name.empty()) name = word(node, "table_name");
  Offers columns;
  for (Flow& flow : renamed(trace_table(node, outer), words(node, "column_name_alias")))
    columns.push_back({name, std::move(flow)});
  return columns;
}

}  // namespace weir::sql::lineage
