#include <algorithm>

#include "api/lineage/operations.h"
#include "api/lineage/replies.h"
#include "api/loading/run_replies.h"
#include "base/text.h"
#include "discovery/lineage/inference.h"
#include "pipeline/definition_store.h"
#include "pipeline/lineage/lineage_store.h"
#include "pipeline/recovery.h"

namespace weir::api {
namespace {

namespace lineage = discovery::lineage;

Result<lineage::WalkOptions> walk_options(const JsonReader& in, bool has_start) {
  lineage::WalkOptions options{
      .depth = in["depth"].integer_or(INT64_MAX),
      .most_nodes = static_cast<size_t>(
          std::min<int64_t>(in["limit"].integer_or(has_start ? 200 : 2000), 10'000)),
      .with_columns = in["columns"].boolean_or(false) || in["infer"].boolean_or(false),
      .column = in["column"].text_or("")};
  const std::string direction = ascii_lower(in["direction"].text_or("both"));
  if (direction == "up") options.directions = {lineage::Direction::upstream};
  if (direction == "down") options.directions = {lineage::Direction::downstream};
  if (has_start || (options.column.empty() && !in["infer"].boolean_or(false))) return options;
  return fail(ErrorKind::usage, "following a column, or inferring, needs a node to start from",
              "Name a pipeline, a tap or a table.");
}

Status add_runs(const Call& call, const pipeline::Definition& definition, ShownLineage& shown) {
  constexpr int64_t most_runs = 50;
  std::vector<pipeline::Run> runs =
      WEIR_TRY(pipeline::RunStore(call.context.database).recent(definition.name, most_runs));
  const auto landed = std::ranges::find_if(runs, &pipeline::Run::succeeded);
  shown.freshness = ShownLineage::LastLoad{};
  if (landed != runs.end()) {
    const bool has_failed_since = std::ranges::contains(
        runs.begin(), landed, pipeline::RunStatus::error, &pipeline::Run::status);
    shown.freshness = {has_failed_since ? "stale" : "fresh",
                       {landed->finished_ms},
                       landed->written.rows,
                       landed->id};
  }
  runs.resize(std::min(std::ssize(runs), call.input["runs"].integer_or(0)));
  if (call.input["runs"].present() && call.allows("job:read", definition))
    shown.runs = each_of(runs, run_summary);
  return {};
}

/// The graph around `name`, or all of it.
Result<ShownLineage> trace(const Call& call, const std::string& name) {
  const lineage::WalkOptions options = WEIR_TRY(walk_options(call.input, !name.empty()));
  pipeline::settle_abandoned_runs(call.context);
  lineage::Graph graph = WEIR_TRY(lineage::Graph::load(call.context, call.caller.grants));
  const std::string start = name.empty() ? "" : WEIR_TRY(graph.find(name));
  const pipeline::Definition* definition = start.empty() ? nullptr : graph.pipeline_of(start);
  std::vector<std::string> warnings;
  if (definition != nullptr && call.input["infer"].boolean_or(false))
    warnings = WEIR_TRY(lineage::infer_columns(call.context, *definition));

  std::vector<std::string> starts;
  for (const auto& [id, node] : graph.nodes()) {
    if (start.empty() || id == start) starts.push_back(id);
  }
  const lineage::Region region = WEIR_TRY(walk(graph, starts, options));
  ShownLineage shown = shown_region(region, start);
  if (definition != nullptr) WEIR_TRY(add_runs(call, *definition, shown));
  if (definition != nullptr && options.with_columns) {
    shown.columns =
        shown_columns(*definition, WEIR_TRY(graph.columns_of(*definition)), call.context.settings);
  }
  if (equal_ignoring_case(call.input["format"].text_or(""), "mermaid"))
    shown.mermaid = to_mermaid(region);
  warnings.append_range(region.warnings);
  if (region.is_cut) {
    warnings.push_back(
        fmt("only the nearest {} nodes are shown. Raise the limit, or start elsewhere.",
            options.most_nodes));
  }
  shown.warnings = warnings;
  return shown;
}

Result<ShownLineage> trace_typed(const Call& call) {
  const std::string type = ascii_lower(call.input["nodeType"].text_or(""));
  const std::string name = call.input["name"].text_or("");
  return trace(call, type.empty() || name.empty() ? name : fmt("{}:{}", type, name));
}

Result<PipelineColumns> pipeline_columns(const Call& call) {
  const std::string name = call.input["pipeline"].text();
  WEIR_TRY(call.require_for_pipeline("pipeline:read", name));
  const auto definition = WEIR_TRY(pipeline::DefinitionStore(call.context.database).get(name));
  std::vector<std::string> warnings;
  if (call.input["infer"].boolean_or(false))
    warnings = WEIR_TRY(lineage::infer_columns(call.context, definition));
  PipelineColumns shown = shown_columns(
      definition, WEIR_TRY(column_lineage(call.context, definition)), call.context.settings);
  shown.warnings = warnings;
  return shown;
}

Parameter infer_parameter() {
  return {"infer", ParameterKind::flag, "--infer",
          "Ask the language model about the pipeline's command step, which sends it the script"};
}

std::vector<Parameter> with_walk_parameters(std::vector<Parameter> parameters) {
  using enum ParameterKind;
  parameters.append_range(std::vector<Parameter>{
      {"direction", text, "--direction WAY", "Both by default", false, {"up", "down", "both"}},
      {.name = "depth",
       .kind = integer,
       .spelling = "--depth N",
       .help = "How many steps to go",
       .least = 1},
      {"columns", flag, "--columns", "Also show how the columns map"},
      {"column", text, "--column COL", "Follow only this column of the node"},
      infer_parameter(),
      {"runs", integer, "", "Also list this many of the pipeline's latest runs, up to 50"},
      {"format", text, "--format FORMAT", "How to draw it", false, {"tree", "mermaid"}},
      {.name = "limit",
       .kind = integer,
       .spelling = "--limit N",
       .help = "The most nodes to show: 200 around a node, and 2,000 in all, by default",
       .least = 1}});
  return parameters;
}

}  // namespace

std::vector<Operation> lineage_operations() {
  using enum ParameterKind;
  return {
      {.summary = "Show how a pipeline's columns map from its source to its table",
       .parameters = {pipeline_parameter(), infer_parameter()},
       .capability = "metadata:read",
       .route = "GET /api/v1/lineage/columns/{pipeline}",
       .handler = pipeline_columns},
      {.command = "lineage",
       .summary = "Show where data comes from and where it goes",
       .details = "From sources and taps, through pipelines, to the tables and views that a mirror "
                  "knows of.\n\nExamples:\n"
                  "  weir lineage orders --columns\n"
                  "  weir lineage tap:rates --column rate --direction down\n"
                  "  weir lineage main.sales.orders --format mermaid",
       .parameters =
           with_walk_parameters({{"node", text, "NODE",
                                  "A pipeline, tap:NAME or CATALOG.SCHEMA.TABLE; all by default"}}),
       .capability = "metadata:read",
       .route = "GET /api/v1/lineage",
       .handler = +[](const Call& call) { return trace(call, call.input["node"].text_or("")); },
       .checks_scopes = true},
      {.summary = "Show what is upstream and downstream of a source, tap, pipeline or table",
       .parameters = with_walk_parameters(
           {{.name = "nodeType",
             .help = "A table is a dataset",
             .choices = lineage::node_type_names(),
             .aliases = {"type"}},
            {"name", text, "",
             "Its name; a table's is CATALOG.SCHEMA.TABLE. Without one, the whole graph"}}),
       .capability = "metadata:read",
       .route = "GET /api/v1/lineage/{nodeType}/{name}",
       .tool = "get_lineage",
       .handler = trace_typed,
       .guidance =
           "It joins Weir's taps and pipelines to the lineage that Databricks recorded, as of "
           "the last sync. To see what a change to one column would affect, give column and "
           "direction down. For one row's origin, use get_provenance.",
       .checks_scopes = true}};
}

Feature lineage_feature() {
  Feature feature{.operations = lineage_operations(),
                  .migrations = {pipeline::lineage_migrations()}};
  feature.operations.push_back(provenance_operation());
  return feature;
}

}  // namespace weir::api
