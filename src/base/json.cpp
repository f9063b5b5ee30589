#include "base/json.h"

#include "base/json_nesting.h"
#include "base/quick_json.h"

namespace weir {
namespace {

/// Copying and printing a document recurse, so its depth has to be bounded.
constexpr int deepest = 1000;

bool is_too_deep(std::string_view text) {
  JsonNesting nesting;
  for (size_t i = 0; i < text.size() && nesting.depth <= deepest; ++i) nesting.pass(text[i]);
  return nesting.depth > deepest;
}

}  // namespace

Result<Json> parse_json(std::string_view text) {
  if (std::optional<Json> json = parse_quickly(text, deepest)) return *std::move(json);
  // This parser takes what that one does not, and says where a text is wrong.
  if (is_too_deep(text)) return fail(ErrorKind::invalid, "the JSON is nested too deeply");
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    return invalid_json(error);
  }
}

std::unexpected<Error> invalid_json(const Json::exception& error) {
  std::string_view reason = error.what();
  reason.remove_prefix(reason.find("] ") + 2);
  reason = reason.substr(0, reason.find("; last read"));
  return fail(ErrorKind::invalid, "invalid JSON: " + std::string(reason));
}

std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_pretty_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace weir
