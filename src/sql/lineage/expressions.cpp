#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "sql/lineage/binding.h"

namespace weir::sql::lineage {
namespace {

/// Anywhere else, `a -> b` is JSON's arrow.
constexpr std::array<std::string_view, 11> lambda_takers = {
    "apply",  "array_apply", "array_filter", "array_reduce",   "array_transform", "filter",
    "reduce", "list_apply",  "list_filter",  "list_transform", "list_reduce"};

/// An expression over `*` or COLUMNS() becomes as many expressions.
void add_operand(Flow& flow, const Flow& operand) {
  flow.read(operand);
  flow.is_gap = flow.is_gap || operand.is_gap;
}

/// Reads every expression under `node`, so that no kind of node needs to be known.
void add_operands(Flow& flow, const Json& node, const Scope& scope) {
  if (!node.is_structured()) return;
  for (const Json& child : node) {
    if (child.contains("class")) {
      add_operand(flow, trace_expression(child, scope));
    } else {
      add_operands(flow, child, scope);
    }
  }
}

Flow trace_lambda(const Json& node, const Scope& scope) {
  Scope inner{.outer = &scope};
  const Json& left = member(node, "lhs");
  for (const Json& parameter : left.value("children", Json::array({left}))) {
    inner.aliases.push_back({.name = join(words(parameter, "column_names"), ".")});
  }
  return trace_expression(member(node, "expr"), inner);
}

Flow trace_function(const Json& node, const Scope& scope) {
  Flow flow;
  // `name.upper()` parses as a function in the schema `name`.
  std::vector<std::string> receiver = {word(node, "catalog"), word(node, "schema")};
  std::erase(receiver, "");
  const Flow received = receiver.empty() ? Flow() : scope.resolve(receiver);
  const bool is_method = !receiver.empty() && (receiver.back() != "main" || received.is_copy);
  if (is_method) flow.read(received);

  const bool takes_lambda = std::ranges::contains(lambda_takers, word(node, "function_name"));
  size_t position = is_method ? 1 : 0;
  for (const Json& argument : member(node, "children")) {
    const bool is_lambda = takes_lambda && position == 1 && word(argument, "class") == "LAMBDA";
    add_operand(flow, (is_lambda ? trace_lambda : trace_expression)(argument, scope));
    ++position;
  }
  add_operands(flow, Json::array({member(node, "filter"), member(node, "order_bys")}), scope);
  return flow;
}

Flow trace_subquery(const Json& node, const Scope& scope) {
  Flow flow;
  Conditions conditions;  // They decide this one value, and not the rows of the outer query.
  const Flows selected = trace_query(member(member(node, "subquery"), "node"),
                                     {.outer = &scope, .conditions = &conditions});
  for (const auto& [role, condition] : conditions) flow.read(condition);
  if (word(node, "subquery_type") != "EXISTS") {
    for (const Flow& column : selected) flow.read(column);
  }
  add_operands(flow, Json::array({member(node, "child")}), scope);
  return flow;
}

Flow trace_position(const Json& node, const Scope& scope) {
  const size_t position = node.value("index", size_t{0});
  const auto is_shifting = [](const Offered& one) { return one.flow.is_gap || one.needs_table; };
  if (position == 0 || position > scope.columns.size() ||
      std::ranges::any_of(scope.columns, is_shifting)) {
    return Flow::unknown(fmt("#{} could not be followed", position));
  }
  return scope.columns[position - 1].flow;
}

}  // namespace

Flow trace_expression(const Json& node, const Scope& scope) {
  const std::string kind = word(node, "class");
  if (kind == "COLUMN_REF") return scope.resolve(words(node, "column_names"));
  if (kind == "POSITIONAL_REFERENCE") return trace_position(node, scope);
  if (kind == "FUNCTION") return trace_function(node, scope);
  if (kind == "SUBQUERY") return trace_subquery(node, scope);
  if (kind == "STAR") return Flow::gap("COLUMNS() or a pattern chooses it");
  Flow flow;
  add_operands(flow, node, scope);
  return flow;
}

}  // namespace weir::sql::lineage
