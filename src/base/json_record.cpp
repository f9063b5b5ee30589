#include "base/json_record.h"

#include <algorithm>

#include "base/assert.h"
#include "base/clock.h"
#include "base/text.h"

namespace weir {
namespace {

bool is_name_letter(char c) { return is_ascii_letter(c) || is_digit(c) || c == '_'; }

/// The first name in `one_of(unless_empty(run_status), "…")` that is no function's, in camel case.
std::string json_name_in(std::string_view item) {
  std::string_view name;
  do {
    item = trim(item.substr(name.empty() ? 0 : name.size() + 1));
    name = {item.begin(), std::ranges::find_if_not(item, is_name_letter)};
  } while (!name.empty() && item.substr(name.size()).starts_with('('));
  std::vector<std::string> words = split(name, '_');
  for (size_t i = 1; i < words.size(); ++i)
    words[i].replace(0, 1, ascii_upper(words[i].substr(0, 1)));
  return join(words, "");
}

std::string_view json_name_at(const JsonRecord& record, size_t index) {
  WEIR_ASSERT(record.names.size() == record.members.size());
  const std::string_view given = record.members[index].name;
  return given.empty() ? record.names[index] : given;
}

/// The reverse of `iso_instant`.
std::optional<int64_t> parse_iso_instant(std::string_view text) {
  if (text.size() != 24) return std::nullopt;
  const auto part = [&](size_t at, size_t size) {
    return static_cast<int>(parse_integer(text.substr(at, size)).value_or(-1));
  };
  const CivilDate date{part(0, 4), part(5, 2), part(8, 2)};
  if (!is_valid(date)) return std::nullopt;
  const int64_t hours = int64_t{days_since_epoch(date)} * 24 + part(11, 2);
  return ((hours * 60 + part(14, 2)) * 60 + part(17, 2)) * 1000 + part(20, 3);
}

Json members_schema(const JsonRecord& record, JsonSchemas& schemas) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}};
  Json required = Json::array();
  for (size_t i = 0; i < record.members.size(); ++i) {
    const JsonMember& member = record.members[i];
    const Json part = member.schema(schemas);
    if (member.is_inline) {
      schema["properties"].update(part.at("properties"));
      if (member.is_optional) continue;
      for (const Json& name : part.value("required", Json::array())) required.push_back(name);
    } else {
      schema["properties"][json_name_at(record, i)] = part;
      if (!member.is_optional) required.push_back(json_name_at(record, i));
    }
  }
  put_unless_empty(schema, "required", required);
  return schema;
}

}  // namespace

namespace record_syntax {

JsonMember one_of(JsonMember member, std::string_view choices) {
  member.choices = choices;
  return member;
}

JsonMember only_if(JsonMember member, bool is_present) {
  member.is_optional = true;
  member.is_present = is_present;
  return member;
}

JsonMember renamed(std::string_view name, JsonMember member) {
  member.name = name;
  return member;
}

JsonMember constant(std::string_view name, std::string_view text) {
  static constexpr JsonCodec codec{
      [](const JsonMember& member) { return Json(member.choices); },
      [](const JsonMember&, const Json&) { return true; },
      [](const JsonMember& member, JsonSchemas&) { return detail::choice_schema(member.choices); }};
  JsonMember member;
  member.codec = &codec;
  return renamed(name, one_of(member, text));
}

}  // namespace record_syntax

Json schema_of(const JsonCodec* codec, JsonSchemas& schemas, bool is_inline) {
  JsonMember use;
  use.is_inline = is_inline;
  return codec->schema(use, schemas);
}

namespace detail {

std::vector<std::string> member_names(std::string_view list) {
  std::vector<std::string> names;
  int depth = 0;
  bool in_text = false;
  for (size_t at = 0, start = 0; at <= list.size(); ++at) {
    const char c = at < list.size() ? list[at] : ',';
    in_text = in_text != (c == '"');
    if (in_text) continue;
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c != ',' || depth > 0) continue;
    names.push_back(json_name_in(list.substr(start, at - start)));
    start = at + 1;
  }
  return names;
}

Json write_record(const JsonRecord& record) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(record.members.size());
  for (size_t i = 0; i < record.members.size(); ++i) {
    const JsonMember& member = record.members[i];
    if (!member.is_present) continue;
    Json part = member.write();
    if (!member.is_inline) {
      json[json_name_at(record, i)] = std::move(part);
      continue;
    }
    for (auto& [name, value] : part.get_ref<Json::object_t&>()) json[name] = std::move(value);
  }
  return json;
}

bool read_record(const JsonRecord& record, const Json& json) {
  if (!json.is_object()) return false;
  bool fits = true;
  for (size_t i = 0; i < record.members.size(); ++i) {
    const JsonMember& member = record.members[i];
    if (member.is_inline) {
      fits &= member.read(json) || member.is_optional;
    } else {
      const auto found = json.find(json_name_at(record, i));
      fits &= found == json.end() ? member.is_optional : member.read(*found);
    }
  }
  return fits;
}

Json record_schema(const JsonRecord& record, bool is_inline, JsonSchemas& schemas) {
  if (is_inline || record.schema_name.empty()) return members_schema(record, schemas);
  const std::string name(record.schema_name);
  // The name is taken first, since the record may hold others of its kind.
  if (schemas.named.emplace(name, nullptr).second) {
    Json schema = members_schema(record, schemas);
    schemas.named[name] = std::move(schema);
  }
  return {{"$ref", schemas.prefix + name}};
}

std::string_view choice_at(std::string_view choices, size_t index) {
  for (; index > 0; --index) {
    WEIR_ASSERT(choices.contains('|'));
    choices.remove_prefix(choices.find('|') + 1);
  }
  WEIR_ASSERT(!choices.empty());
  return choices.substr(0, choices.find('|'));
}

std::optional<size_t> choice_in(std::string_view choices, const Json& json) {
  if (!json.is_string()) return std::nullopt;
  const std::vector<std::string> names = split(choices, '|');
  const auto found = std::ranges::find(names, json.get_ref<const std::string&>());
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

Json choice_schema(std::string_view choices) {
  return composite_schema("string", choices.empty() ? nullptr : "enum", split(choices, '|'));
}

Json composite_schema(const char* type, const char* key, Json part) {
  Json schema = Json::object();
  if (type != nullptr) schema["type"] = type;
  if (key != nullptr) schema[key] = std::move(part);
  return schema;
}

template <class T>
Json LeafTraits<T>::write(T& value, std::string_view) {
  if constexpr (std::same_as<T, Instant>) {
    return iso_instant(value.ms);
  } else if constexpr (std::same_as<T, JsonObject>) {
    return std::move(value.members);
  } else {
    return std::move(value);
  }
}

template <class T>
bool LeafTraits<T>::read(T& value, std::string_view, const Json& json) {
  if constexpr (std::same_as<T, Instant>) {
    const auto ms = json.is_string() ? parse_iso_instant(json.get<std::string>()) : std::nullopt;
    value.ms = ms.value_or(0);
    return ms.has_value();
  } else if constexpr (std::same_as<T, JsonObject>) {
    if (json.is_object()) value.members = json;
    return json.is_object();
  } else {
    const bool fits = std::same_as<T, Json> || Json(T{}).type() == json.type() ||
                      (Json(T{}).is_number() && json.is_number());
    if (fits) value = json.get<T>();
    return fits;
  }
}

template <class T>
Json LeafTraits<T>::schema(const JsonMember& use, JsonSchemas&) {
  if (std::same_as<T, Json>) return Json::object();
  if (std::same_as<T, JsonObject>)
    return composite_schema("object", "additionalProperties", Json::object());
  if (std::same_as<T, bool>) return composite_schema("boolean", nullptr, {});
  if (std::same_as<T, double>) return composite_schema("number", nullptr, {});
  if (std::integral<T>) return composite_schema("integer", nullptr, {});
  return choice_schema(use.choices);
}

template struct LeafTraits<std::string>;
template struct LeafTraits<int64_t>;
template struct LeafTraits<int32_t>;
template struct LeafTraits<double>;
template struct LeafTraits<bool>;
template struct LeafTraits<Instant>;
template struct LeafTraits<Json>;
template struct LeafTraits<JsonObject>;

}  // namespace detail
}  // namespace weir
