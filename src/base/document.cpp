#include "base/document.h"

#include <yaml-cpp/yaml.h>

#include <set>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "base/wording.h"

namespace weir {
namespace {

std::unexpected<Error> repeated_key(const std::string& key) {
  return fail(ErrorKind::invalid, fmt("the key {} appears twice", in_quotes(key)),
              "Remove one of them.");
}

/// Only what can be nothing else is typed, so that an id such as 0123 or 1e10 stays as written.
Json yaml_scalar(const YAML::Node& node) {
  const std::string& text = node.Scalar();
  if (node.Tag() != "?") return text;  // Quoted.
  if (equal_ignoring_case(text, "true")) return true;
  if (equal_ignoring_case(text, "false")) return false;
  const auto number = parse_integer(text);
  if (number && std::to_string(*number) == text) return *number;
  return text;
}

/// `budget` bounds the nodes made, because aliases can multiply a small file without end.
Result<Json> from_yaml(const YAML::Node& node, int depth, int& budget) {
  if (--budget < 0 || depth > 64) {
    return fail(ErrorKind::invalid, "the document is too large or nested too deeply");
  }
  if (node.IsScalar()) return yaml_scalar(node);
  if (node.IsSequence()) {
    Json array = Json::array();
    for (const auto& item : node) array.push_back(WEIR_TRY(from_yaml(item, depth + 1, budget)));
    return array;
  }
  if (!node.IsMap()) return Json();
  Json object = Json::object();
  for (const auto& member : node) {
    const std::string key = member.first.Scalar();
    if (object.contains(key)) {
      return fail(repeated_key(key).error().within(fmt("line {}", member.first.Mark().line + 1)));
    }
    object[key] = WEIR_TRY(from_yaml(member.second, depth + 1, budget));
  }
  return object;
}

/// YAML takes a no-break space after a key's colon as part of the key, and no editor shows it.
Status check_spaces_after_keys(const std::string& text) {
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    const size_t colon = line.find_first_of(":#\"'");
    if (colon == std::string::npos || !line.substr(colon).starts_with(":\u00A0")) continue;
    return fail(ErrorKind::invalid, fmt("line {} has a no-break space after its colon", number),
                "Type an ordinary space there.");
  }
  return {};
}

Result<Json> parse_yaml(const std::string& text) {
  try {
    std::vector<YAML::Node> documents;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (!document.IsNull()) documents.push_back(document);
    }
    if (documents.size() > 1) {
      return fail(ErrorKind::invalid, "the file holds several YAML documents",
                  "Put each in a file of its own.");
    }
    int budget = 200'000;
    return documents.empty() ? Json() : from_yaml(documents.front(), 0, budget);
  } catch (const YAML::Exception& error) {
    WEIR_TRY(check_spaces_after_keys(text));
    return fail(ErrorKind::invalid,
                fmt("invalid YAML at line {}, column {}: {}", error.mark.line + 1,
                    error.mark.column + 1, error.msg),
                "Indent with spaces, and quote values that contain a colon.");
  }
}

Result<Json> parse_json_with_comments(const std::string& text) {
  std::vector<std::set<std::string>> open_objects;
  Status status;
  const auto watch = [&](int depth, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key && !open_objects.back().insert(value).second) {
      status = repeated_key(value);
    }
    if (depth > 64) throw std::length_error("too deep");
    return true;
  };
  try {
    Json json = Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    WEIR_TRY(status);
    return json;
  } catch (const std::length_error&) {
    return fail(ErrorKind::invalid, "the document is nested too deeply");
  } catch (const Json::exception& error) {
    // YAML's flow style forgives trailing commas, single quotes and bare keys.
    if (auto lenient = parse_yaml(text)) return lenient;
    return invalid_json(error);
  }
}

}  // namespace

Result<Json> parse_document(std::string_view bytes) {
  std::string text = replace_all(WEIR_TRY(decode_text(bytes)), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  const std::string_view content = trim(text);
  if (content.starts_with("```")) {
    return fail(ErrorKind::invalid, "the file starts with a Markdown code fence",
                "Remove the ``` lines.");
  }
  const bool is_json = content.starts_with('{') || content.starts_with('[') ||
                       content.starts_with("//") || content.starts_with("/*");
  return is_json ? parse_json_with_comments(text) : parse_yaml(text);
}

}  // namespace weir
