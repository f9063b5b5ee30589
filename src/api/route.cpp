#include "api/route.h"

#include <algorithm>

#include "base/assert.h"
#include "base/json.h"
#include "base/text.h"

namespace weir::api {

Route::Route(const Operation& operation)
    : method(operation.route.substr(0, operation.route.find(' '))),
      path(operation.route.substr(method.size() + 1)),
      segments(split(path.substr(1), '/')) {
  WEIR_ASSERT(path.starts_with("/api/v1/"));
}

const Parameter* body_parameter(const Operation& operation) {
  const auto found = std::ranges::find(operation.parameters, true, &Parameter::is_body);
  return found == operation.parameters.end() ? nullptr : &*found;
}

const Parameter* files_parameter(const Operation& operation) {
  const auto found =
      std::ranges::find(operation.parameters, ParameterKind::files, &Parameter::kind);
  return found == operation.parameters.end() ? nullptr : &*found;
}

Result<Json> parse_request_json(std::string_view text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool in_text = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_text = !in_text;
    if (in_text) {
      i += text[i] == '\\' ? 1 : 0;
      continue;
    }
    depth +=
        (text[i] == '[' || text[i] == '{' ? 1 : 0) - (text[i] == ']' || text[i] == '}' ? 1 : 0);
    if (depth > deepest)
      return fail(ErrorKind::usage, fmt("the JSON is nested more than {} deep", deepest));
  }
  return parse_json(text);
}

}  // namespace weir::api
