#include "api/pipelines/agent_arguments.h"

#include <algorithm>
#include "base/json.h"
#include "base/text.h"
#include "base/wording.h"
#include "pipeline/definition_json.h"

namespace weir::api {
namespace {

/// Copies the arguments that were given to the definition's fields of these names.
Json fields_from(const Json& arguments,
                 std::initializer_list<std::pair<const char*, const char*>> names, Json fields) {
  for (const auto& [argument, field] : names) {
    if (!arguments.value(argument, Json()).is_null()) fields[field] = arguments[argument];
  }
  return fields;
}

Json destination_from(const Json& arguments, const std::string& name) {
  const std::string usual = arguments.contains("database") ? "databricks" : "objectstore";
  if (equal_ignoring_case(arguments.value("destination", usual), "databricks")) {
    return {{"database", fields_from(arguments,
                                     {{"database", "dbName"},
                                      {"schema", "schema"},
                                      {"table", "table"},
                                      {"warehouse", "warehouse"},
                                      {"credentialsSecret", "credentialsSecret"},
                                      {"keyFields", "keyFields"},
                                      {"truncate", "truncateBeforeWrite"}},
                                     {{"useDatabricks", true},
                                      {"schema", "default"},
                                      {"table", pipeline::catalog_safe_name(name)}})}};
  }
  Json usual_fields = {{"prefixKey", name}, {"fileFormat", "iceberg"}};
  if (!arguments.value("keyFields", Json::array()).empty()) usual_fields["writeMode"] = "merge";
  return {{"objectStore", fields_from(arguments,
                                      {{"bucket", "destinationBucketOverride"},
                                       {"prefix", "prefixKey"},
                                       {"provider", "provider"},
                                       {"endpoint", "endpoint"},
                                       {"credentialsSecret", "credentialsSecret"},
                                       {"fileFormat", "fileFormat"},
                                       {"writeMode", "writeMode"},
                                       {"keyFields", "keyFields"},
                                       {"partitionBy", "partitionBy"},
                                       {"deleteBeforeWrite", "deleteBeforeWrite"}},
                                      usual_fields)}};
}

}  // namespace

Json definition_from(const Json& arguments, const std::string& name) {
  Json definition =
      fields_from(arguments, {{"catalog", "catalog"}},
                  {{"name", name}, {"destination", destination_from(arguments, name)}});
  const Json csv =
      fields_from(arguments, {{"delimiter", "delimiter"}, {"header", "header"}}, Json::object());
  if (!csv.empty()) definition["source"]["fileAttributes"]["csvAttributes"] = csv;
  Json block = fields_from(arguments,
                           {{"unityCatalog", "enabled"},
                            {"unityCatalogSecret", "credentialsSecret"},
                            {"unityCatalogCatalog", "catalog"},
                            {"unityCatalogSchema", "schema"},
                            {"catalogMode", "catalogMode"}},
                           Json::object());
  if (!block.empty()) {
    block.emplace("enabled", true);
    definition["unityCatalog"] = block;
  }
  return definition;
}

Result<std::vector<std::string>> misplaced_arguments(const JsonReader& in, bool is_databricks) {
  using Names = std::vector<std::string>;
  const bool replaces = is_databricks
                            ? in["deleteBeforeWrite"].boolean_or(false) ||
                                  equal_ignoring_case(in["writeMode"].text_or(""), "overwrite")
                            : in["truncate"].boolean_or(false);
  if (replaces) {
    return fail(ErrorKind::usage,
                is_databricks
                    ? "writeMode and deleteBeforeWrite are for the destination objectstore"
                    : "truncate is for the destination databricks",
                fmt("To replace all rows with each load, pass {} instead.",
                    is_databricks ? "truncate" : "writeMode overwrite"));
  }
  Names ignored = is_databricks ? Names{"provider",   "bucket",    "prefix",     "endpoint",
                                        "fileFormat", "writeMode", "partitionBy"}
                                : Names{"database", "schema", "table", "warehouse"};
  std::erase_if(ignored, [&](const std::string& name) { return !in[name].present(); });
  if (ignored.empty()) return Names();
  return Names{fmt("ignored {}, which the destination {} does not have", listed(ignored),
                   is_databricks ? "databricks" : "objectstore")};
}

std::vector<std::string> losses(const pipeline::Definition& before,
                                const pipeline::Definition& after) {
  const Json old = to_json(before);
  const Json now = to_json(after);
  std::vector<std::string> changes;
  if (old["destination"] != now["destination"])
    changes.emplace_back("now writes elsewhere or in another mode");
  std::vector<std::string> dropped;
  for (const auto& [key, value] : old.items()) {
    if (!now.contains(key) && key != "version") dropped.push_back(key);
  }
  for (const Column& field : before.source.fields) {
    const bool was_declared = !std::ranges::contains(before.source.inferred, field.name);
    if (was_declared && !find_column(after.source.fields, field.name))
      dropped.push_back("field " + field.name);
  }
  if (!dropped.empty()) changes.push_back("no longer has its " + listed(dropped));
  if (changes.empty()) return {};
  return {fmt("the pipeline already existed, and {}. To undo that, restore version {}.",
              join(changes, ", and "), before.version)};
}

}  // namespace weir::api
