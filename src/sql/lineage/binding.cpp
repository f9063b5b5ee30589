#include "sql/lineage/binding.h"

#include <algorithm>
#include <array>

#include "base/assert.h"
#include "base/json.h"
#include "base/text.h"

namespace weir::sql::lineage {
namespace {

/// Functions that SQL writes without parentheses, so that they parse as columns.
constexpr std::array<std::string_view, 11> bare_functions = {"current_catalog",
                                                             "current_date",
                                                             "current_role",
                                                             "current_schema",
                                                             "current_time",
                                                             "current_user",
                                                             "localtimestamp",
                                                             "current_timestamp",
                                                             "localtime",
                                                             "session_user",
                                                             "user"};

/// An empty `table` means any.
std::optional<Flow> find_column(const Scope& scope, const std::string& table,
                                const std::string& name) {
  const Offered* gap = nullptr;
  for (const Offered& column : scope.columns) {
    if (table.empty() ? column.needs_table : !equal_ignoring_case(column.table, table)) continue;
    if (column.flow.is_gap) gap = &column;
    if (!equal_ignoring_case(column.flow.name, name)) continue;
    // Of two columns with one name in a table, the first is meant, and a gap may hold it.
    if (gap == nullptr || gap->table != column.table) return column.flow;
  }
  return gap == nullptr ? std::nullopt : std::optional(Flow::unknown(gap->flow.unresolved));
}

/// A table's name, used as a value, is a struct of all its columns.
std::optional<Flow> find_row(const Scope& scope, const std::string& table) {
  std::optional<Flow> row;
  for (const Offered& column : scope.columns) {
    if (!equal_ignoring_case(column.table, table)) continue;
    if (!row) row.emplace();
    row->read(column.flow);
  }
  return row;
}

std::optional<Flow> find_name(const Scope& scope, const std::string& name) {
  if (auto column = find_column(scope, "", name)) return column;
  const auto alias = std::ranges::find_if(
      scope.aliases, [&](const Flow& flow) { return equal_ignoring_case(flow.name, name); });
  return alias == scope.aliases.end() ? find_row(scope, name) : *alias;
}

}  // namespace

void Flow::read(const Flow& other) {
  inputs.insert(other.inputs.begin(), other.inputs.end());
  if (unresolved.empty()) unresolved = other.unresolved;
  is_copy = false;
}

void Flow::unite(const Flow& other) {
  const bool is_same_copy = is_copy && other.is_copy && inputs == other.inputs;
  read(other);
  is_copy = is_same_copy;
}

const NamedTable* Scope::find_table(const std::string& name) const {
  for (const NamedTable& table : tables) {
    if (equal_ignoring_case(table.name, name)) return &table;
  }
  return outer == nullptr ? nullptr : outer->find_table(name);
}

void Scope::add_condition(const std::string& role, const Flow& flow) const {
  const Scope* scope = this;
  while (scope->conditions == nullptr) {
    scope = scope->outer;
    WEIR_ASSERT(scope != nullptr);
  }
  (*scope->conditions)[role].read(flow);
}

bool Scope::has_aggregate(const Json& node) const {
  if (outer != nullptr) return outer->has_aggregate(node);
  if (!node.is_structured()) return false;
  return (word(node, "class") == "FUNCTION" &&
          std::ranges::contains(aggregates, word(node, "function_name"))) ||
         std::ranges::any_of(node, [&](const Json& child) { return has_aggregate(child); });
}

Flow Scope::resolve(const std::vector<std::string>& parts) const {
  // A table's name, even an outer one, wins over a column's.
  for (size_t used = std::min<size_t>(parts.size(), 2); used > 0; --used) {
    for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
      std::optional<Flow> found =
          used == 2 ? find_column(*scope, parts[0], parts[1]) : find_name(*scope, parts[0]);
      if (!found) continue;
      found->name = parts.back();
      found->is_copy = found->is_copy && parts.size() == used;  // The rest are a struct's fields.
      return *found;
    }
  }
  if (std::ranges::contains(bare_functions, ascii_lower(parts[0]))) return {};
  return Flow::unknown(fmt("the name {} could not be followed", join(parts, ".")));
}

const Json& member(const Json& node, const char* key) {
  static const Json absent;
  const auto found = node.find(key);
  return found == node.end() ? absent : *found;
}

std::string word(const Json& node, const char* key) {
  const Json& value = member(node, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::vector<std::string> words(const Json& node, const char* key) {
  const Json& value = member(node, key);
  return value.is_array() ? value.get<std::vector<std::string>>() : std::vector<std::string>{};
}

Flows renamed(Flows flows, const std::vector<std::string>& aliases) {
  for (size_t i = 0; i < aliases.size() && i < flows.size(); ++i) {
    if (flows[i].is_gap) {
      flows.resize(i + 1);  // Which of the later columns get the other aliases is unknown.
    } else {
      flows[i].name = aliases[i];
    }
  }
  std::set<std::string> taken;
  for (Flow& flow : flows) {
    const std::string wanted = flow.name;
    for (int n = 1; !wanted.empty() && !taken.insert(ascii_lower(flow.name)).second; ++n) {
      flow.name = fmt("{}_{}", wanted, n);
    }
  }
  return flows;
}

}  // namespace weir::sql::lineage
