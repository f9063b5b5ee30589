#include "openlineage/run_event.h"

#include <array>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/version.h"

namespace weir::openlineage {
namespace {

std::string run_producer() { return "pkg:generic/weir@" + version(); }

Json run_facet(const char* schema, const char* schema_version, const Json& members) {
  Json facet = {{"_producer", run_producer()},
                {"_schemaURL", fmt("https://openlineage.io/spec/facets/{}/{}.json#/$defs/{}",
                                   schema_version, schema, schema)}};
  facet.update(members);
  return facet;
}

Json identified(const Identity& identity) {
  return {{"namespace", identity.space}, {"name", identity.name}};
}

Json dataset_with(const Identity& identity, const Columns& columns) {
  Json dataset = identified(identity);
  if (columns.empty()) return dataset;
  const Json fields = json_array(columns, [](const Column& column) {
    return Json{{"name", column.name}, {"type", to_string(column.type)}};
  });
  dataset["facets"]["schema"] = run_facet("SchemaDatasetFacet", "1-2-0", {{"fields", fields}});
  return dataset;
}

void add_input_fields(Json& inputs, const std::vector<std::string>& names, const Json& step,
                      const std::vector<Identity>& datasets) {
  for (const Identity& dataset : datasets) {
    for (const std::string& name : names) {
      Json input = identified(dataset);
      input.update({{"field", name}, {"transformations", Json::array({step})}});
      inputs.push_back(std::move(input));
    }
  }
}

Json input_fields(const FieldLineage& field, const std::vector<Identity>& datasets) {
  Json step = {{"type", "DIRECT"}, {"subtype", field.is_copy ? "IDENTITY" : "TRANSFORMATION"}};
  put_unless_empty(step, "description", field.description);
  Json inputs = Json::array();
  add_input_fields(inputs, field.inputs, step, datasets);
  return inputs;
}

Json output_of(const RunEvent& event) {
  Json output = dataset_with(*event.output, event.output_columns);
  Json fields = Json::object();
  for (const FieldLineage& field : event.fields)
    fields[field.field]["inputFields"] = input_fields(field, event.inputs);
  Json lineage = {{"fields", fields}};
  for (const auto& [field, subtype] : event.indirect) {
    if (event.inputs.empty()) break;
    add_input_fields(lineage["dataset"], {field}, {{"type", "INDIRECT"}, {"subtype", subtype}},
                     event.inputs);
  }
  if (!fields.empty() || !event.indirect.empty())
    output["facets"]["columnLineage"] = run_facet("ColumnLineageDatasetFacet", "1-2-0", lineage);
  if (!event.output_version.empty()) {
    output["facets"]["version"] = run_facet("DatasetVersionDatasetFacet", "1-0-1",
                                            {{"datasetVersion", event.output_version}});
  }
  if (event.rows) {
    output["outputFacets"]["outputStatistics"] =
        run_facet("OutputStatisticsOutputDatasetFacet", "1-0-2", {{"rowCount", *event.rows}});
  }
  return output;
}

}  // namespace

std::string encode(const RunEvent& event) {
  constexpr std::array states = {"START", "COMPLETE", "ABORT", "FAIL"};
  Json run = {{"runId", event.run_id}};
  run["facets"]["processing_engine"] =
      run_facet("ProcessingEngineRunFacet", "1-1-1", {{"name", "weir"}, {"version", version()}});
  if (!event.error.empty()) {
    run["facets"]["errorMessage"] =
        run_facet("ErrorMessageRunFacet", "1-0-1",
                  {{"message", event.error}, {"programmingLanguage", "C++"}});
  }
  Json job = identified(event.job);
  job["facets"]["jobType"] =
      run_facet("JobTypeJobFacet", "2-0-4",
                {{"processingType", "BATCH"}, {"integration", "WEIR"}, {"jobType", "JOB"}});
  if (!event.sql.empty()) {
    job["facets"]["sql"] =
        run_facet("SQLJobFacet", "1-1-0", {{"query", event.sql}, {"dialect", "duckdb"}});
  }
  const Json inputs = json_array(event.inputs, [&](const Identity& input) {
    return dataset_with(input, event.input_columns);
  });
  return to_text(
      {{"eventType", states[static_cast<size_t>(event.state)]},
       {"eventTime", iso_instant(event.time_ms)},
       {"producer", run_producer()},
       {"schemaURL", "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"},
       {"run", run},
       {"job", job},
       {"inputs", inputs},
       {"outputs", event.output ? Json::array({output_of(event)}) : Json::array()}});
}

}  // namespace weir::openlineage
