#include "destinations/databricks/lineage_publisher.h"

#include <array>

#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/unicode.h"
#include "destinations/reporting.h"

namespace weir::destinations {
namespace {

using databricks::ExternalObject;
using databricks::Relationship;
using databricks::statements::Grant;

/// The lineage of one run, before its objects' names are settled.
struct Graph {
  ExternalObject source;
  ExternalObject pipeline;
  std::string table;
  std::vector<std::pair<std::string, std::string>> mappings;
  TextMap run_properties;

  /// Of all but the run.
  std::string hash() const {
    TextMap all = pipeline.properties;
    all.insert(
        {{"table", table}, {"object", pipeline.name}, {"columns", join(pipeline.columns, "\n")}});
    for (const auto& [from, to] : mappings) all["mapping " + to] = from;
    return hash_of(all);
  }

  std::array<Relationship, 2> relationships(const SyncRecord& names) const {
    return {Relationship{names.source_object, names.pipeline_object, false, {}, run_properties},
            Relationship{names.pipeline_object, table, true, mappings, run_properties}};
  }
};

Graph graph_of(const LandedRun& run, const std::string& install_id) {
  const pipeline::Definition& definition = run.definition;
  const std::string name = pipeline::catalog_safe_name(definition.name);
  const TextMap owner = {{run.key("pipeline"), definition.name},
                         {run.key("installId"), install_id}};
  Graph graph{.source = {fmt("{}-upload-{}", run.settings.marker, name),
                         "upload",
                         fmt("Files uploaded to the pipeline {}.", definition.name),
                         {},
                         owner},
              .pipeline = {fmt("{}-pipeline-{}", run.settings.marker, name),
                           "pipeline",
                           fmt("The {} pipeline {}.", product_name(run.settings), definition.name),
                           {},
                           owner},
              .table = unicode_lower(definition.databricks()->table.qualified()),
              .run_properties = {{run.key("lastRunId"), run.facts.run_id},
                                 {run.key("recordCount"), std::to_string(run.rows)},
                                 {run.key("status"), run.status()},
                                 {run.key("lastRunAt"), iso_instant(run.facts.started_ms)}}};
  graph.pipeline.properties.insert(
      {{run.key("catalog"), definition.catalog},
       {run.key("configVersion"), std::to_string(run.facts.definition_version)},
       {run.key("lineagePath"), run.lineage_path()}});
  for (const Column& column : run.columns) {
    // A column that only the destination declares is null, and comes from nowhere.
    const bool lacks_source = !definition.destination_fields.empty() &&
                              !definition.source.fields.empty() &&
                              !find_column(definition.source.fields, column.name);
    if (lacks_source || pipeline::is_provenance_column(column.name, run.settings.marker)) continue;
    graph.pipeline.columns.push_back(column.name);
    graph.mappings.emplace_back(column.name, column.name);
  }
  return graph;
}

/// Creates or updates the object under its usual name or, where that is another's, one with a
/// suffix of its own. One that names this pipeline and no install is a predecessor's, and is taken
/// over.
Result<std::string> put_object(const databricks::Workspace& workspace, const LandedRun& run,
                               ExternalObject object, const std::string& earlier_name) {
  const std::string& install = object.properties.at(run.key("installId"));
  const std::string own_name =
      fmt("{}-{}", object.name, sha256(install + run.definition.name).substr(0, 8));
  // A name is tried twice, since losing the race to create it may be our own retry's doing.
  const std::string first = earlier_name == own_name ? own_name : object.name;
  for (const std::string& name : {first, first, own_name, own_name}) {
    object.name = name;
    auto existing = WEIR_TRY(databricks::find_external_object(workspace, name));
    if (existing) {
      const std::string& their_install = (*existing)[run.key("installId")];
      if ((*existing)[run.key("pipeline")] != run.definition.name ||
          (!their_install.empty() && their_install != install))
        continue;
    }
    const Status put = existing ? databricks::update_external_object(workspace, object)
                                : databricks::create_external_object(workspace, object);
    if (put) return name;
    if (put.error().kind == ErrorKind::conflict) continue;
    return fail(workspace.with_grant(put.error(),
                                     existing ? Grant{"MODIFY", "EXTERNAL METADATA", {name}}
                                              : Grant{"CREATE EXTERNAL METADATA", "METASTORE"}));
  }
  return fail(ErrorKind::conflict, fmt("the lineage object {} belongs to something else", own_name),
              "Have an admin remove it, or rename the pipeline.");
}

}  // namespace

Status publish_lineage(const databricks::Workspace& workspace, const LandedRun& run,
                       const std::string& install_id, SyncRecord& record) {
  const Graph graph = graph_of(run, install_id);
  const auto for_both = [&](auto send) -> Status {
    for (const Relationship& relationship : graph.relationships(record))
      WEIR_TRY(send(workspace, relationship));
    return {};
  };
  Status sent = fail(ErrorKind::not_found, "not published yet");
  if (record.lineage_hash == graph.hash())
    sent = for_both(databricks::update_relationship_properties);
  if (!sent && sent.error().kind == ErrorKind::not_found) {
    record.lineage_hash.clear();
    record.source_object = WEIR_TRY(put_object(workspace, run, graph.source, record.source_object));
    record.pipeline_object =
        WEIR_TRY(put_object(workspace, run, graph.pipeline, record.pipeline_object));
    sent = for_both(databricks::put_relationship);
  }
  if (!sent)
    return fail(
        workspace.with_grant(sent.error(), Grant{"MODIFY", "TABLE", split(graph.table, '.')}));
  record.lineage_hash = graph.hash();
  record.lineage_ms = now_ms();
  return {};
}

std::vector<std::string> describe_lineage(const LandedRun& run, const std::string& install_id,
                                          const SyncRecord& record) {
  const Graph graph = graph_of(run, install_id);
  const bool is_published = record.lineage_hash == graph.hash();
  std::vector<std::string> calls;
  for (const ExternalObject* object : {&graph.source, &graph.pipeline}) {
    if (!is_published)
      calls.push_back("POST or PATCH /api/2.0/lineage-tracking/external-metadata: " + object->name);
  }
  for (const Relationship& edge :
       graph.relationships(is_published ? record
                                        : SyncRecord{.source_object = graph.source.name,
                                                     .pipeline_object = graph.pipeline.name})) {
    calls.push_back(fmt("{} /api/2.0/lineage-tracking/external-lineage: {} to {}",
                        is_published ? "PATCH" : "POST", edge.source, edge.target));
  }
  return calls;
}

}  // namespace weir::destinations
