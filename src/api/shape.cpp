#include "api/shape.h"

#include <algorithm>
#include <array>

#include "api/operation.h"
#include "base/json.h"
#include "base/text.h"
#include "base/wording.h"

namespace weir::api {
namespace {

class ShapeParser {
 public:
  ShapeParser(std::string_view text, const std::string& prefix, Json& named)
      : rest_(text), prefix_(prefix), named_(named) {}

  Result<Json> whole() {
    Json schema = WEIR_TRY(choice());
    if (!trim(rest_).empty()) return expected("the end");
    return schema;
  }

 private:
  Result<Json> choice() {
    Json options = Json::array();
    do options.push_back(WEIR_TRY(list()));
    while (take("|"));
    if (options.size() == 1) return options[0];
    if (!std::ranges::all_of(options, [](const Json& option) { return option.contains("enum"); }))
      return Json{{"anyOf", options}};
    return Json{{"type", "string"},
                {"enum", json_array(options, [](const Json& one) { return one["enum"][0]; })}};
  }

  Result<Json> list() {
    Json schema = WEIR_TRY(single());
    while (take("[]")) schema = {{"type", "array"}, {"items", schema}};
    return schema;
  }

  Result<Json> single() {
    if (take("{")) return members();
    if (take("(")) return closed_by(")", WEIR_TRY(choice()));
    if (take("map<"))
      return closed_by(">", {{"type", "object"}, {"additionalProperties", WEIR_TRY(choice())}});
    if (take("'")) {
      const std::string_view text = rest_.substr(0, rest_.find('\''));
      rest_.remove_prefix(text.size());
      return closed_by("'", {{"type", "string"}, {"enum", Json::array({text})}});
    }
    const std::string name = word();
    if (name == "any") return Json::object();
    constexpr std::array plain = {"string", "integer", "number", "boolean", "null"};
    if (std::ranges::contains(plain, name)) return Json{{"type", name}};
    if (name.empty() || name[0] < 'A' || name[0] > 'Z') return expected("a shape");
    if (take("{")) {
      const Json defined = WEIR_TRY(members());
      if (named_.value(name, defined) != defined)
        return fail(ErrorKind::internal, fmt("two shapes are named {}", name));
      named_[name] = defined;
    }
    return Json{{"$ref", prefix_ + name}};
  }

  Result<Json> members() {
    Json schema = {{"type", "object"}, {"properties", Json::object()}};
    while (!take("}")) {
      const std::string name = word();
      if (!take("?")) schema["required"].push_back(name);
      if (name.empty() || !take(":")) return expected("a member");
      schema["properties"][name] = WEIR_TRY(choice());
      take(",");
    }
    return schema;
  }

  Result<Json> closed_by(const char* end, Json schema) {
    if (!take(end)) return expected(end);
    return schema;
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string word() {
    rest_ = trim(rest_);
    const auto* end = std::ranges::find_if(
        rest_, [](char c) { return !is_ascii_letter(c) && !is_digit(c) && c != '_'; });
    const std::string_view found(rest_.begin(), end);
    rest_.remove_prefix(found.size());
    return std::string(found);
  }

  std::unexpected<Error> expected(std::string_view what) const {
    return fail(ErrorKind::internal, fmt("a shape lacks {} before {}", what, in_quotes(rest_)));
  }

  std::string_view rest_;
  const std::string& prefix_;
  Json& named_;
};

}  // namespace

Result<Json> schema_of(std::string_view shape, const std::string& prefix, Json& named) {
  return ShapeParser(shape, prefix, named).whole();
}

Result<Json> result_schema(const Operation& operation, const std::string& prefix, Json& named) {
  if (operation.handler.result == nullptr) return schema_of(operation.result, prefix, named);
  JsonSchemas schemas{prefix, std::move(named)};
  Json schema = weir::schema_of(operation.handler.result, schemas);
  named = std::move(schemas.named);
  return schema;
}

Result<Json> named_schemas(const std::string& prefix) {
  Json named = Json::object();
  for (const Operation& operation : operations())
    WEIR_TRY(within(operation.name(), result_schema(operation, prefix, named)));
  return named;
}

}  // namespace weir::api
