#include "cli/render/render.h"

#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::cli {

std::string render(const std::string& /*command*/, const JsonReader& reply) {
  return to_pretty_text(parse_json(reply.source()).value_or(Json())) + "\n";
}

std::string short_time(const std::string& instant) {
  return replace_all(instant.substr(0, 19), "T", " ");
}

}  // namespace weir::cli
