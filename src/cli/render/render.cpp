#include "cli/render/render.h"

#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::cli {

std::string render(const std::string& command, const JsonReader& reply) {
  for (const auto area : {mirror_renderers, discovery_renderers}) {
    if (const Renderers known = area(); known.contains(command)) return known.at(command)(reply);
  }
  return to_pretty_text(parse_json(reply.source()).value_or(Json())) + "\n";
}

std::string short_time(const std::string& instant) {
  return replace_all(instant.substr(0, 19), "T", " ");
}

}  // namespace weir::cli
