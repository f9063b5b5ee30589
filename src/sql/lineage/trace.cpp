#include "sql/lineage/trace.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "sql/lineage/binding.h"
#include "sql/select_guard.h"

namespace weir::sql {
namespace {

using lineage::Flow;
using lineage::Flows;

Result<std::vector<std::string>> first_cells(DuckDb& database, const std::string& statement) {
  std::vector<std::string> cells;
  WEIR_TRY(database.for_each_row(statement, [&](const ResultRow& row) -> Status {
    cells.emplace_back(row[0].value_or(""));
    return {};
  }));
  return cells;
}

std::string duckdb_type(const ColumnType& type) {
  std::vector<std::string> members;
  for (const Column& member : type.members) {
    const std::string name = type.kind == TypeKind::structure ? identifier(member.name) + " " : "";
    members.push_back(name + duckdb_type(member.type));
  }
  switch (type.kind) {
    case TypeKind::array: return members.at(0) + "[]";
    case TypeKind::map: return fmt("MAP({})", join(members, ", "));
    case TypeKind::structure: return fmt("STRUCT({})", join(members, ", "));
    default: return to_string(type);
  }
}

std::string empty_view(const std::string& name, const Columns& columns) {
  std::vector<std::string> items;
  items.reserve(columns.size());
  for (const Column& column : columns)
    items.push_back(
        fmt("CAST(NULL AS {}) AS {}", duckdb_type(column.type), identifier(column.name)));
  return fmt("CREATE VIEW {} AS SELECT {} WHERE false", identifier(name), join(items, ", "));
}

/// One flow for each of the columns that DuckDB found. Those before the first gap and after the
/// last are known by their position.
Flows aligned(Flows flows, const std::vector<std::string>& names) {
  const auto first = std::ranges::find(flows, true, &Flow::is_gap);
  if (first != flows.end()) {
    const Flow unknown = Flow::unknown(first->unresolved);
    const auto last = std::ranges::find_last(flows, true, &Flow::is_gap).begin();
    const auto hole = flows.erase(first, last + 1);
    flows.insert(hole, names.size() - std::min(names.size(), flows.size()), unknown);
  }
  // DuckDB adds a suffix to a name that is taken.
  const auto agrees = [](const Flow& flow, const std::string& name) {
    const std::string own = ascii_lower(flow.name);
    return own.empty() || ascii_lower(name) == own || ascii_lower(name).starts_with(own + "_");
  };
  if (std::ranges::equal(flows, names, agrees)) return flows;
  flows.assign(names.size(), Flow::unknown("the query's columns could not be matched to its text"));
  return flows;
}

}  // namespace

Result<QueryLineage> trace_select(const std::string& text, const std::string& table,
                                  const Columns& columns, const Cancellation& cancellation) {
  const auto database = WEIR_TRY(DuckDb::open({}, cancellation));
  WEIR_TRY(check_select(*database, text));
  WEIR_TRY(database->allow_only({}));
  WEIR_TRY(database->execute(empty_view(table, columns)));
  const std::string query = fmt("decode(unhex('{}'))", to_hex(text));
  const std::vector<std::string> names = WEIR_TRY(first_cells(
      *database, fmt("SELECT column_name FROM (DESCRIBE SELECT * FROM query({}))", query)));
  const Json tree = WEIR_TRY(parse_json(
      WEIR_TRY(first_cells(*database, fmt("SELECT CAST(json_serialize_sql({}) AS VARCHAR)", query)))
          .at(0)));

  Flows source;
  source.reserve(columns.size());
  for (const Column& column : columns) source.push_back({column.name, {source.size()}, true});
  lineage::Conditions conditions;
  lineage::Scope scope{.tables = {{table, source}}, .conditions = &conditions};
  if (ascii_lower(text).contains("group")) {  // Listing them takes time.
    scope.aggregates = WEIR_TRY(first_cells(
        *database,
        "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'"));
  }
  const Flows flows =
      aligned(lineage::trace_query(tree.at("statements").at(0).at("node"), scope), names);
  QueryLineage found;
  for (const Flow& flow : flows) {
    ColumnOrigin origin{.name = names[found.columns.size()], .unresolved = flow.unresolved};
    if (flow.unresolved.empty()) {
      for (const size_t input : flow.inputs) origin.inputs.push_back(columns[input].name);
      origin.is_copy = flow.is_copy;
    }
    found.columns.push_back(std::move(origin));
  }
  for (const auto& [role, flow] : conditions) {
    for (const size_t input : flow.inputs) found.conditions.push_back({columns[input].name, role});
    if (!flow.unresolved.empty()) found.unresolved_conditions = flow.unresolved;
  }
  return found;
}

}  // namespace weir::sql
