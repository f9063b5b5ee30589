#include "mcp/tools.h"

#include <algorithm>

#include "api/input.h"
#include "base/assert.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::mcp {
namespace {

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

Json result_schema(const api::Operation& operation, JsonSchemas& schemas) {
  return schema_of(operation.streams.empty() ? operation.handler.result : codec_of<StreamedText>(),
                   schemas, /*is_inline=*/true);
}

Json describe_tool(const api::Operation& operation) {
  JsonSchemas schemas{"#/$defs/"};
  Json output = result_schema(operation, schemas);
  if (!returns_object(operation))
    output = {{"type", "object"},
              {"properties", {{"results", output}}},
              {"required", Json::array({"results"})}};
  put_unless_empty(output, "$defs", schemas.named);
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

}  // namespace

Json list_tools(const service::Identity& identity) {
  Json tools = Json::array();
  for (const api::Operation& operation : api::operations()) {
    if (!operation.tool.empty() && identity.may_use(operation))
      tools.push_back(describe_tool(operation));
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
  JsonSchemas schemas;
  return result_schema(operation, schemas).value("type", "") == "object";
}

}  // namespace weir::mcp
