#include <algorithm>

#include "api/discovery/hits.h"
#include "api/discovery/operations.h"
#include "api/mirror/operations.h"
#include "api/reply_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "discovery/find/describe.h"

namespace weir::api {
namespace {

struct ColumnFlow {
  std::string from, to;
  WEIR_RECORD("", from, to);
};

struct TableFlow {
  std::string table;
  std::vector<ColumnFlow> columns;
  WEIR_RECORD("TableFlow", table, columns);
};

struct TableFlows {
  std::vector<TableFlow> upstream, downstream;
  WEIR_RECORD("", upstream, downstream);
};

std::string described_columns(const std::vector<mirror::ColumnRecord>& columns) {
  TextTable table({{"Column"}, {"Type"}, {"Comment"}}, 100);
  for (const mirror::ColumnRecord& column : columns) {
    const std::string note = column.comment.value_or("") +
                             (column.tags.empty() ? "" : fmt(" [{}]", tag_list(column.tags))) +
                             (column.mask ? fmt(" (masked by {})", column.mask->function) : "");
    table.add(
        {column.name, column.type + (column.nullable ? "" : " not null"), std::string(trim(note))});
  }
  return table.take_text();
}

std::string key_fact(const mirror::KeyRecord& key) {
  const std::string columns = join(key.columns, ", ");
  if (key.parent_table.empty()) return fact("Key", columns);
  return fact("Refers to",
              fmt("{} ({}) by {}", key.parent_table, join(key.parent_columns, ", "), columns));
}

std::string described_changes(const std::vector<mirror::Change>& changes) {
  if (changes.empty()) return "";
  TextTable table({{"Noticed (UTC)"}, {"Change"}, {"What"}}, 100);
  for (const mirror::Change& change : changes) {
    table.add({short_time(change.time), std::string(to_string(change.kind)),
               change.previous_name.empty()
                   ? join(each_of(change.diff, &mirror::Difference::path), ", ")
                   : "from " + change.previous_name});
  }
  return "\n" + table.take_text();
}

struct DescribedTable {
  mirror::TableRecord table;
  AnswerSource source;
  std::string owned_by_pipeline;
  HowToQuery how_to_query;
  std::vector<TableJoin> referenced_by;
  TableFlows lineage;
  std::vector<mirror::Change> changes;
  std::vector<std::string> truncated;  // The lists that were cut.
  std::vector<std::string> more;       // How to get the rest of each.
  std::vector<std::string> warnings;
  WEIR_RECORD("", table, members_of(source), unless_empty(owned_by_pipeline), how_to_query,
              referenced_by, lineage, changes, unless_empty(truncated), unless_empty(more),
              unless_empty(warnings));

  template <class Item>
  void cut(const std::string& name, std::vector<Item>& items, int64_t most,
           const std::string& how) {
    if (std::ssize(items) <= most) return;
    items.resize(static_cast<size_t>(most));
    if (std::ranges::contains(truncated, name)) return;
    truncated.push_back(name);
    more.push_back(how);
  }

  std::string text() const {
    const auto names = [](const auto& items) {
      return join(each_of(items, [](const auto& item) { return item.table; }), ", ");
    };
    std::string text = printable(fmt("{}  ({}, through {}, {})", table.full_name,
                                     ascii_lower(table.table_type), source.secret, source.how())) +
                       "\n" + fact("About", table.comment.value_or("")) +
                       fact("Owner", table.owner) + fact("Tags", tag_list(table.tags)) +
                       fact("Pipeline", owned_by_pipeline) +
                       fact("Filter", table.row_filter ? table.row_filter->function : "");
    for (const mirror::KeyRecord& key : table.constraints) text += key_fact(key);
    text += fact("Joined by", names(referenced_by)) + fact("Reads", names(lineage.upstream)) +
            fact("Feeds", names(lineage.downstream)) + fact("Query", how_to_query.text()) + "\n" +
            described_columns(table.columns) + described_changes(changes);
    return truncated.empty() ? text : text + fmt("There is more of: {}.\n", listed(truncated));
  }
};

/// How long each list of a reply may be.
struct DescribeLimits {
  int64_t columns = 1000, tables = 100, column_flows = 300;
  int64_t changes = discovery::most_recent_changes, differences = 50;
};

std::vector<TableFlow> table_flows(discovery::Flows& flows, bool is_upstream,
                                   const DescribeLimits& limits, DescribedTable& reply) {
  const std::string how = "For all lineage, call get_impact or get_lineage.";
  reply.cut("lineage", flows.tables, limits.tables, how);
  reply.cut("lineage", flows.columns, limits.column_flows, how);
  const auto far_end = is_upstream ? &CatalogEdge::source_table : &CatalogEdge::target_table;
  std::map<std::string, std::vector<ColumnFlow>> columns;
  for (const CatalogEdge& edge : flows.tables) columns.try_emplace(edge.*far_end);
  for (const CatalogEdge& edge : flows.columns)
    columns[edge.*far_end].push_back({edge.source_column, edge.target_column});
  return each_of(columns, [](const auto& entry) { return TableFlow{entry.first, entry.second}; });
}

void add_lists(discovery::Description found, const JsonReader& in, const DescribeLimits& limits,
               DescribedTable& reply) {
  std::vector<CatalogColumn>& columns = found.table.columns;
  const int64_t all = std::ssize(columns);
  const int64_t skipped = std::min(in["columnOffset"].integer_or(0), all);
  columns.erase(columns.begin(), columns.begin() + skipped);
  reply.cut("columns", columns, limits.columns,
            fmt("It has {} columns. For the next, set column_offset to {}.", all,
                skipped + limits.columns));
  reply.table = mirror::table_record(found.table);
  reply.cut("referencedBy", found.referenced_by, discovery::most_referrers,
            "To find another table that joins it, call find_data with both names.");
  reply.referenced_by = each_of(found.referenced_by, table_join);
  reply.lineage.upstream = table_flows(found.upstream, true, limits, reply);
  reply.lineage.downstream = table_flows(found.downstream, false, limits, reply);
  const std::string how = "For all changes, call list_changes with this table.";
  reply.cut("changes", found.changes, limits.changes, how);
  for (mirror::Change& change : found.changes) {
    reply.cut("changes", change.diff, limits.differences, how);
    change.impact.reset();
    change.impact_truncated = false;
  }
  reply.changes = std::move(found.changes);
}

Result<DescribedTable> describe_table(const Call& call, bool is_brief_by_default) {
  const TableName name = WEIR_TRY(mirror::parse_table_name(call.input["table"].text()));
  const auto secret = call.input["secret"].maybe_text();
  if (secret) {
    WEIR_TRY(call.require("metadata:read", {.secret = *secret}));
    WEIR_TRY(call.context.secrets().get(*secret));
  }
  discovery::Description found =
      WEIR_TRY(discovery::describe(call.context, clearance_of(call), name, secret));
  DescribedTable reply{.source = {found.secret},
                       .owned_by_pipeline = found.owner ? found.owner->name : "",
                       .how_to_query = how_to_query(name, found.owner)};
  if (found.is_mirrored) {
    reply.source = {
        found.secret, AnswerSource::From::mirror, {found.synced_ms.value_or(0)}, found.is_stale};
  } else {
    reply.warnings.emplace_back(
        "no mirror has this table, so its lineage, changes, columns' tags and the tables that "
        "refer to it are not known. `weir sync` mirrors them.");
  }
  constexpr DescribeLimits brief{60, 10, 20, 3, 5};
  const bool is_brief = call.input["brief"].boolean_or(is_brief_by_default);
  add_lists(std::move(found), call.input, is_brief ? brief : DescribeLimits(), reply);
  return reply;
}

}  // namespace

std::vector<Operation> describe_operations() {
  const Operation for_people{
      .command = "describe",
      .summary = "Show a Unity Catalog table's columns, keys, tags, lineage and recent changes",
      .details =
          "It reads a mirror, or else the catalog's REST API, and wakes no warehouse.\n\n"
          "Example:\n  weir describe main.sales.orders",
      .parameters = {{"table", ParameterKind::text, "TABLE", "CATALOG.SCHEMA.TABLE", true},
                     {.name = "secret",
                      .spelling = "--secret NAME",
                      .help = "The secret to look through; by default, the first that sees it",
                      .names = Names::secret},
                     {"columnOffset", ParameterKind::integer, "--column-offset N",
                      "Leave out this many columns, to read on in a wide table"},
                     {"brief", ParameterKind::flag, "--brief",
                      "Keep each list short, as it is for agents by default"}},
      .capability = "metadata:read",
      .route = "GET /api/v1/catalog/table",
      .handler = +[](const Call& call) { return describe_table(call, false); },
      .checks_scopes = true};
  Operation for_agents = for_people;
  for_agents.command = for_agents.route = "";
  for_agents.tool = "describe_table";
  for_agents.handler = +[](const Call& call) { return describe_table(call, true); };
  for_agents.guidance =
      "Call it with a name from find_data before you write SQL: it gives the exact "
      "columns and types, and the keys to join on. For rows, call query_unity_catalog. For a "
      "pipeline, "
      "use get_pipeline. `truncated` names the lists that were cut, and `more` says how to get the "
      "rest.";
  return {for_people, for_agents};
}

}  // namespace weir::api
