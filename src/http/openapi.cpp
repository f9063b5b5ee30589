#include "http/openapi.h"

#include "api/input.h"
#include "api/route.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/version.h"

namespace weir::http {
namespace {

Json content(const std::string& type, const Json& schema) { return {{type, {{"schema", schema}}}}; }

/// In a query or a form, pairs are repeated NAME=VALUE items, and files are repeated parts.
Json field_schema(const api::Parameter& parameter) {
  if (parameter.kind == api::ParameterKind::files)
    return {{"type", "array"}, {"items", api::schema_of(parameter)}};
  api::Parameter plain = parameter;
  if (plain.kind == api::ParameterKind::pairs) plain.kind = api::ParameterKind::texts;
  return api::schema_of(plain);
}

void add_input(const api::Operation& operation, const api::Route& route, Json& entry) {
  const api::Parameter* whole = api::body_parameter(operation);
  const bool is_form = api::files_parameter(operation) != nullptr;
  Json members = {{"type", "object"}};
  for (const api::Parameter& parameter : operation.parameters) {
    if (parameter.local_only || &parameter == whole) continue;
    const bool in_path = route.has_in_path(parameter);
    if (in_path || whole != nullptr || !route.has_body()) {
      entry["parameters"].push_back({{"name", parameter.name},
                                     {"in", in_path ? "path" : "query"},
                                     {"required", in_path || parameter.required},
                                     {"schema", field_schema(parameter)}});
      continue;
    }
    const std::string name = parameter.kind == api::ParameterKind::files ? "file" : parameter.name;
    members["properties"][name] = is_form ? field_schema(parameter) : api::schema_of(parameter);
    if (parameter.required) members["required"].push_back(name);
  }
  if (whole == nullptr && !members.contains("properties")) return;
  entry["requestBody"] = {
      {"required", whole != nullptr ? whole->required : members.contains("required")},
      {"content", content(is_form ? "multipart/form-data" : "application/json",
                          whole != nullptr ? api::schema_of(*whole) : members)}};
}

Json describe_route(const api::Operation& operation, const api::Route& route,
                    JsonSchemas& schemas) {
  Json entry = {{"operationId", snake_case(replace_all(operation.route, "/api/v1", ""))},
                {"summary", operation.summary},
                {"tags", Json::array({route.segments.at(2)})}};
  // A command's details speak of its flags.
  put_unless_empty(entry, "description", operation.command.empty() ? operation.details : "");
  put_unless_empty(entry, "x-capability", operation.capability);
  add_input(operation, route, entry);
  const Json text = {{"type", "string"}};
  const Json result = schema_of(operation.handler.result, schemas);
  const char* type = result == text ? "text/plain" : "application/json";
  entry["responses"]["200"] = {
      {"description", "Done"},
      {"content",
       operation.streams.empty() ? content(type, result) : content(operation.streams, text)}};
  const Json error = schema_of(codec_of<api::ErrorReply>(), schemas);
  entry["responses"]["default"] = {{"description", "What went wrong, and how to fix it"},
                                   {"content", content("application/json", error)}};
  return entry;
}

}  // namespace

Json openapi_document() {
  Json paths = Json::object();
  JsonSchemas schemas{"#/components/schemas/"};
  for (const api::Operation& operation : api::operations()) {
    if (operation.route.empty()) continue;
    const api::Route route(operation);
    paths[route.path][ascii_lower(route.method)] = describe_route(operation, route, schemas);
  }
  const Json key = {{"type", "apiKey"}, {"in", "header"}, {"name", "x-api-key"}};
  return Json{{"openapi", "3.1.0"},
              {"info", {{"title", "Weir"}, {"version", version()}}},
              {"security", Json::array({{{"apiKey", Json::array()}}})},
              {"paths", paths},
              {"components", {{"securitySchemes", {{"apiKey", key}}}, {"schemas", schemas.named}}}};
}

}  // namespace weir::http
