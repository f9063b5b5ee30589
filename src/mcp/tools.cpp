#include "mcp/tools.h"

#include <algorithm>

#include "api/input.h"
#include "api/shape.h"
#include "base/assert.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::mcp {
namespace {

constexpr const char* definitions_prefix = "#/$defs/";

Json text_argument(const std::string& description) {
  return {{"type", "string"}, {"description", description}};
}

Json input_schema(const api::Operation& operation) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}};
  for (const api::Parameter& parameter : operation.parameters) {
    if (parameter.local_only || parameter.kind == api::ParameterKind::files) continue;
    schema["properties"][argument_name(parameter)] = api::schema_of(parameter);
    if (parameter.required) schema["required"].push_back(argument_name(parameter));
  }
  if (const api::Parameter* confirmed = confirmed_parameter(operation)) {
    schema["properties"]["confirm"] = text_argument(
        fmt("The value of {} again, once the user has agreed to this", argument_name(*confirmed)));
    schema["required"].push_back("confirm");
  }
  if (operation.effect != api::Effect::reads)
    schema["properties"]["reason"] = text_argument("Why, for the audit log");
  return schema;
}

/// Adds the named shapes that `schema` refers to, and those that they do.
void add_referred(const Json& schema, const Json& named, Json& used) {
  if (!schema.is_structured()) return;
  for (const Json& part : schema) add_referred(part, named, used);
  if (!schema.is_object() || !schema.contains("$ref")) return;
  const std::string name =
      schema["$ref"].get<std::string>().substr(std::string_view(definitions_prefix).size());
  if (used.contains(name)) return;
  used[name] = named.at(name);
  add_referred(named.at(name), named, used);
}

Result<Json> result_schema(const api::Operation& operation, Json& named) {
  Json schema =
      WEIR_TRY(operation.streams.empty() ? api::result_schema(operation, definitions_prefix, named)
                                         : api::schema_of("{text: string, truncated: boolean}",
                                                          definitions_prefix, named));
  if (!schema.contains("$ref")) return schema;
  return named.at(
      schema["$ref"].get<std::string>().substr(std::string_view(definitions_prefix).size()));
}

Result<Json> describe_tool(const api::Operation& operation, Json& named) {
  Json output = WEIR_TRY(result_schema(operation, named));
  if (!returns_object(operation))
    output = {{"type", "object"},
              {"properties", {{"results", output}}},
              {"required", Json::array({"results"})}};
  Json used = Json::object();
  add_referred(output, named, used);
  put_unless_empty(output, "$defs", used);
  const bool reads = operation.effect == api::Effect::reads;
  // A tool is not destructive only if it can do nothing but add. A load can overwrite, and saving a
  // definition replaces one.
  return Json{
      {"name", operation.tool},
      {"description", std::string(trim(fmt("{}. {}", operation.summary, operation.guidance)))},
      {"inputSchema", input_schema(operation)},
      {"outputSchema", output},
      {"annotations",
       {{"readOnlyHint", reads}, {"destructiveHint", !reads}, {"idempotentHint", reads}}}};
}

Result<Json> all_named() {
  static const Result<Json> named = api::named_schemas(definitions_prefix);
  return named;
}

}  // namespace

Result<Json> list_tools(const service::Identity& identity) {
  Json named = WEIR_TRY(all_named());
  Json tools = Json::array();
  for (const api::Operation& operation : api::operations()) {
    if (!operation.tool.empty() && identity.may_use(operation))
      tools.push_back(WEIR_TRY(describe_tool(operation, named)));
  }
  return tools;
}

const api::Parameter* confirmed_parameter(const api::Operation& operation) {
  if (operation.effect != api::Effect::discards && operation.effect != api::Effect::destroys)
    return nullptr;
  WEIR_ASSERT(!operation.parameters.empty());
  return &operation.parameters.front();
}

std::string argument_name(const api::Parameter& parameter) {
  return parameter.keeps_case ? parameter.name : snake_case(parameter.name);
}

bool returns_object(const api::Operation& operation) {
  Json named = all_named().value_or(Json::object());
  return result_schema(operation, named).value_or(Json::object()).value("type", "") == "object";
}

}  // namespace weir::mcp
