#include "api/pipelines/agent_arguments.h"
#include "api/pipelines/operations.h"
#include "api/pipelines/saving.h"
#include "api/runs/sent_file.h"
#include "base/json.h"
#include "base/text.h"
#include "pipeline/definition_json.h"
#include "pipeline/definition_store.h"
#include "pipeline/input/draft.h"
#include "pipeline/target.h"
#include "storage/stores.h"

namespace weir::api {
namespace {

Result<SavedPipeline> create_pipeline(const Call& call) {
  if (call.input["codegenRule"].present() || call.input["codegenTransform"].present()) {
    return fail(ErrorKind::unsupported, "Weir does not generate code from instructions",
                "Create the pipeline without them. Then add dataQuality.rules or "
                "transformation.sql, which are SQL, with apply_pipeline.");
  }
  Json arguments = Json::object();
  arguments.merge_patch(WEIR_TRY(parse_json(call.input.source())));  // Which drops nulls.
  pipeline::Definition definition = WEIR_TRY(pipeline::parse_definition(
      to_text(definition_from(arguments, call.input["pipeline"].text()))));
  const auto scratch = WEIR_TRY(Scratch::create(call.context.settings.temporary_folder));
  const auto sample = WEIR_TRY(sent_file(call.input, *scratch));
  auto warnings =
      WEIR_TRY(misplaced_arguments(call.input, definition.target->traits().has_warehouse));
  if (sample) {
    const pipeline::Draft draft = WEIR_TRY(
        pipeline::draft_definition(call.context, {.files = {sample->path},
                                                  .pipeline = definition.name,
                                                  .options = {.reading = definition.source.reading},
                                                  .names = {sample->name}}));
    definition.source = draft.definition.source;
    warnings.append_range(draft.warnings);
  }
  pipeline::DefinitionStore definitions(call.context.database);
  const auto before = WEIR_TRY(definitions.find(definition.name));
  SavedPipeline saved = WEIR_TRY(save_definition(call, "pipeline:create", definition, ""));
  if (before) warnings.append_range(losses(*before, WEIR_TRY(definitions.get(definition.name))));
  saved.warnings.append_range(warnings);
  return saved;
}

Status after_failed_creation(const Call& call) {
  return record_failed_apply(call, call.input["pipeline"], call.input["catalog"]);
}

Result<SavedPipeline> set_catalog(const Call& call) {
  auto definition =
      WEIR_TRY(pipeline::DefinitionStore(call.context.database).get(call.input["pipeline"].text()));
  definition.catalog = call.input["catalog"].text();
  return save_definition(call, "pipeline:update", definition, "changed the catalog label");
}

std::vector<Parameter> creation_parameters() {
  using enum ParameterKind;
  using pipeline::spellings;
  std::vector<Parameter> parameters = {
      {"pipeline", text, "", "Its name, which is also the table's unless you give another", true},
      {"destination",
       text,
       "",
       "objectstore, an Iceberg table, by default",
       false,
       {"objectstore", "databricks"}},
      {"catalog", text, "",
       "A label that groups pipelines in Weir. It is not a Unity Catalog catalog"},
      {"delimiter", text, "", "Of a CSV file; found from the file by default"},
      {"header", flag, "", "Whether a CSV file's first line names the columns; true by default"},
      {"credentialsSecret", text, "", "The secret of the workspace, or of the bucket"},
      {"keyFields", texts, "",
       "Columns that identify a row, so that loads merge instead of appending"},
      {"database", text, "", "databricks: the Unity Catalog catalog"},
      {"schema", text, "", "databricks: the schema; default by default"},
      {"table", text, "", "databricks: the table"},
      {"warehouse", text, "", "databricks: the SQL warehouse's id, unless the secret has it"},
      {"truncate", flag, "", "databricks: each load replaces all rows"},
      {"provider", text, "",
       fmt("objectstore: {}, or minio for the built-in store, which is the default",
           join(storage::providers(), ", "))},
      {"bucket", text, "",
       "objectstore: the bucket, as a location spells it between its scheme and its path"},
      {"prefix", text, "", "objectstore: the table's folder"},
      {"endpoint", text, "", "objectstore: the URL of a server that is not the cloud's own"},
      {"fileFormat",
       text,
       "",
       "objectstore: iceberg by default",
       false,
       {"parquet", "orc", "iceberg"}},
      {"writeMode", text, "", "objectstore: append by default", false,
       spellings<pipeline::WriteMode>()},
      {"partitionBy", texts, "", "objectstore: columns, or expressions such as day(ordered_at)"},
      {"deleteBeforeWrite", flag, "", "objectstore: each load first deletes the table"},
      {"catalogMode", text, "",
       "How an Iceberg table gets into Unity Catalog. On Databricks, only managed works", false,
       spellings<pipeline::CatalogMode>()}};
  for (Parameter& parameter : parameters) parameter.keeps_case = true;
  parameters.append_range(std::vector<Parameter>{
      {"unityCatalog", flag, "",
       "Annotate a Databricks table and publish its lineage, or register an Iceberg table"},
      {"unityCatalogSecret", text, "", "Iceberg: the secret of the workspace"},
      {"unityCatalogCatalog", text, "", "Iceberg: the Unity Catalog catalog"},
      {"unityCatalogSchema", text, "", "Iceberg: the schema; default by default"},
      {"codegenRule", text, "", "Not supported; use dataQuality.rules"},
      {"codegenTransform", text, "", "Not supported; use transformation.sql"}});
  parameters.append_range(sent_file_parameters());
  return parameters;
}

}  // namespace

std::vector<Operation> agent_operations() {
  return {{.summary = "Create a pipeline, which loads files into one table",
           .parameters = creation_parameters(),
           .effect = Effect::saves,
           .capability = "pipeline:create",
           .tool = "create_pipeline",
           .handler = create_pipeline,
           .guidance = "The name alone makes an Iceberg table in the built-in store. A sample file "
                       "sets the columns, "
                       "and is not loaded; without one, the first upload_data does. An existing "
                       "pipeline of that name "
                       "gets a new version. Pass the warnings on to the user.",
           .audit = "pipeline/apply",
           .checks_scopes = true,
           .after_failure = after_failed_creation},
          {.summary = "Set the label that groups a pipeline with others",
           .parameters = {pipeline_parameter(),
                          {"catalog", ParameterKind::text, "", "The label; empty for none", true}},
           .effect = Effect::saves,
           .capability = "pipeline:update",
           .tool = "set_catalog",
           .handler = set_catalog,
           .guidance = "It never changes where data lands.",
           .audit = "pipeline/apply"}};
}

}  // namespace weir::api
