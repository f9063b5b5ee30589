#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/json.h"

/// Gives a struct its JSON, its reading from JSON and its JSON Schema:
///
///     struct Run {
///       std::string run_id, status, error;
///       std::optional<Instant> ended_at;
///       WEIR_RECORD("Run", run_id, one_of(status, "ok|failed"), unless_empty(error), ended_at);
///     };
///
/// The first argument names the schema; with "" it is written out wherever it is used. Each listed
/// member appears under its name in camel case, and the functions in `record_syntax` change how. A
/// member may be a text, a number, a boolean, an enum, a `Json`, one of the types below, another
/// record, or a vector, map, variant or optional of those. An empty optional is null.
/// Writing moves from the members, so none may be listed twice.
#define WEIR_RECORD(schema_name, ...)                                                            \
  ::weir::JsonRecord json_record() { /* NOLINT(bugprone-derived-method-shadowing-base-method) */ \
    using namespace ::weir::record_syntax;                                                       \
    static const auto names = ::weir::detail::member_names(#__VA_ARGS__);                        \
    return ::weir::JsonRecord{schema_name, names, {__VA_ARGS__}};                                \
  }                                                                                              \
  static_assert(true)

namespace weir {

/// A time, whose JSON is like "2024-01-31T08:00:00.000Z". Zero counts as empty.
struct Instant {
  int64_t ms = 0;
  bool empty() const { return ms == 0; }
};

/// An object with any members, which keeps their order.
struct JsonObject {
  Json members = Json::object();
};

/// JSON that other code wrote, passed on whole. The record `View` lists the members that callers
/// may rely on, and gives the schema.
template <class View>
struct RawJson {
  std::shared_ptr<const Json> json;

  static RawJson of(Json value) { return {std::make_shared<Json>(std::move(value))}; }
  bool empty() const { return json == nullptr; }
  View view() const;
};

/// Collects the named schemas, to which others refer as `prefix` + name.
struct JsonSchemas {
  std::string prefix;
  Json named = Json::object();
};

struct JsonMember;

/// What can be done with the values of one type.
struct JsonCodec {
  Json (*write)(const JsonMember&);  // Moves from the value.
  bool (*read)(const JsonMember&, const Json&);
  Json (*schema)(const JsonMember&, JsonSchemas&);
};

template <class T>
const JsonCodec* codec_of();

/// A value with its codec, and how it appears in its record.
struct JsonMember {
  const JsonCodec* codec = nullptr;
  void* value = nullptr;
  std::string_view choices;
  std::string_view name;  // Where it differs from the member's.
  bool is_optional = false;
  bool is_present = true;
  bool is_inline = false;

  JsonMember() = default;
  template <class T>
    requires(!std::same_as<std::remove_const_t<T>, JsonMember>)
  JsonMember(T& member, std::string_view allowed = {})
      : codec(codec_of<T>()), value(&member), choices(allowed) {}

  Json write() const { return codec->write(*this); }
  bool read(const Json& json) const { return codec->read(*this, json); }
  Json schema(JsonSchemas& schemas) const { return codec->schema(*this, schemas); }
};

struct JsonRecord {
  std::string_view schema_name;
  std::span<const std::string> names;
  std::vector<JsonMember> members;
};

namespace record_syntax {

/// Limits a text, or each text of a list, to "a|b|c". An enum needs this, in its own order.
JsonMember one_of(JsonMember member, std::string_view choices);
/// Leaves the member out unless `is_present`.
JsonMember only_if(JsonMember member, bool is_present);
JsonMember renamed(std::string_view name, JsonMember member);
/// A text that never changes, and so needs no member.
JsonMember constant(std::string_view name, std::string_view text);

/// Leaves out an empty optional, text or collection, and also zero and false.
template <class T>
JsonMember unless_empty(T& member) {
  if constexpr (requires { member.empty(); }) {
    return only_if(member, !member.empty());
  } else {
    return only_if(member, static_cast<bool>(member));
  }
}

/// Puts the members of another record here. For a base class, write `members_of<Base>(*this)`.
template <class T>
JsonMember members_of(T& record) {
  JsonMember member(record);
  member.is_inline = true;
  return member;
}

}  // namespace record_syntax

template <class T>
Json json_of(T value) {
  return JsonMember(value).write();
}

/// Ignores members that it does not know, and leaves the default for one that is missing or of
/// another type, since another version of Weir may have written the JSON.
template <class T>
T read_json(const Json& json) {
  T value{};
  JsonMember(value).read(json);
  return value;
}

template <class View>
View RawJson<View>::view() const {
  return read_json<View>(*json);
}

/// With `is_inline`, a named record's schema is written out instead of referred to.
Json schema_of(const JsonCodec* codec, JsonSchemas& schemas, bool is_inline = false);

namespace detail {

std::vector<std::string> member_names(std::string_view list);

Json write_record(const JsonRecord& record);
/// False where a required member is missing or does not fit.
bool read_record(const JsonRecord& record, const Json& json);
Json record_schema(const JsonRecord& record, bool is_inline, JsonSchemas& schemas);

std::string_view choice_at(std::string_view choices, size_t index);
std::optional<size_t> choice_in(std::string_view choices, const Json& json);
Json choice_schema(std::string_view choices);

/// `{"type": type, key: part}`, without whichever is null.
Json composite_schema(const char* type, const char* key, Json part);

/// Has a specialisation for each kind of type. This one is for records.
template <class T>
struct JsonTraits {
  static Json write(T& value, std::string_view) { return write_record(value.json_record()); }
  static bool read(T& value, std::string_view, const Json& json) {
    return read_record(value.json_record(), json);
  }
  static Json schema(const JsonMember& use, JsonSchemas& schemas) {
    T value{};
    return record_schema(value.json_record(), use.is_inline, schemas);
  }
};

template <class T>
Json part_schema(const JsonMember& whole, JsonSchemas& schemas) {
  JsonMember part;
  part.choices = whole.choices;
  return JsonTraits<T>::schema(part, schemas);
}

template <class T>
  requires std::is_enum_v<T>
struct JsonTraits<T> {
  static Json write(T value, std::string_view choices) {
    return choice_at(choices, static_cast<size_t>(value));
  }
  static bool read(T& value, std::string_view choices, const Json& json) {
    const auto index = choice_in(choices, json);
    if (index) value = static_cast<T>(*index);
    return index.has_value();
  }
  static Json schema(const JsonMember& use, JsonSchemas&) { return choice_schema(use.choices); }
};

template <class T>
struct JsonTraits<std::optional<T>> {
  static Json write(std::optional<T>& value, std::string_view choices) {
    return value ? JsonMember(*value, choices).write() : Json();
  }
  static bool read(std::optional<T>& value, std::string_view choices, const Json& json) {
    if (json.is_null()) return true;
    value = T{};
    return JsonMember(*value, choices).read(json);
  }
  static Json schema(const JsonMember& use, JsonSchemas& schemas) {
    Json schema = part_schema<T>(use, schemas);
    if (use.is_optional) return schema;
    return composite_schema(nullptr, "anyOf",
                            Json::array({schema, composite_schema("null", nullptr, {})}));
  }
};

template <class T>
struct JsonTraits<std::vector<T>> {
  static Json write(std::vector<T>& items, std::string_view choices) {
    Json json = Json::array();
    for (T& item : items) json.push_back(JsonMember(item, choices).write());
    return json;
  }
  static bool read(std::vector<T>& items, std::string_view choices, const Json& json) {
    if (!json.is_array()) return false;
    bool fits = true;
    for (const Json& item : json) fits &= JsonMember(items.emplace_back(), choices).read(item);
    return fits;
  }
  static Json schema(const JsonMember& use, JsonSchemas& schemas) {
    return composite_schema("array", "items", part_schema<T>(use, schemas));
  }
};

template <class T>
struct JsonTraits<std::map<std::string, T>> {
  static Json write(std::map<std::string, T>& items, std::string_view choices) {
    Json json = Json::object();
    // The keys are distinct, so the object need not be searched for each.
    auto& members = json.get_ref<Json::object_t&>();
    members.reserve(items.size());
    for (auto& [key, item] : items) members.emplace_back(key, JsonMember(item, choices).write());
    return json;
  }
  static bool read(std::map<std::string, T>& items, std::string_view choices, const Json& json) {
    if (!json.is_object()) return false;
    bool fits = true;
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>())
      fits &= JsonMember(items[key], choices).read(item);
    return fits;
  }
  static Json schema(const JsonMember& use, JsonSchemas& schemas) {
    return composite_schema("object", "additionalProperties", part_schema<T>(use, schemas));
  }
};

/// Is read as the first alternative that fits.
template <class... T>
struct JsonTraits<std::variant<T...>> {
  static Json write(std::variant<T...>& value, std::string_view choices) {
    return std::visit([&](auto& chosen) { return JsonMember(chosen, choices).write(); }, value);
  }
  static bool read(std::variant<T...>& value, std::string_view choices, const Json& json) {
    return (JsonMember(value.template emplace<T>(), choices).read(json) || ...);
  }
  static Json schema(const JsonMember& use, JsonSchemas& schemas) {
    return composite_schema(nullptr, "anyOf", Json::array({part_schema<T>(use, schemas)...}));
  }
};

template <class View>
struct JsonTraits<RawJson<View>> {
  static Json write(RawJson<View>& value, std::string_view) { return *value.json; }
  static bool read(RawJson<View>& value, std::string_view, const Json& json) {
    value = RawJson<View>::of(json);
    return !json.is_null();
  }
  static Json schema(const JsonMember& use, JsonSchemas& schemas) {
    return JsonTraits<View>::schema(use, schemas);
  }
};

/// These are compiled once, in json_record.cpp.
template <class T>
concept JsonLeaf = std::same_as<T, std::string> || std::same_as<T, int64_t> ||
                   std::same_as<T, int32_t> || std::same_as<T, double> || std::same_as<T, bool> ||
                   std::same_as<T, Instant> || std::same_as<T, Json> || std::same_as<T, JsonObject>;

template <class T>
struct LeafTraits {
  static Json write(T& value, std::string_view choices);
  static bool read(T& value, std::string_view choices, const Json& json);
  static Json schema(const JsonMember& use, JsonSchemas& schemas);
};

template <JsonLeaf T>
struct JsonTraits<T> : LeafTraits<T> {};

}  // namespace detail

template <class T>
const JsonCodec* codec_of() {
  using Traits = detail::JsonTraits<T>;
  static constexpr JsonCodec codec{
      [](const JsonMember& member) {
        return Traits::write(*static_cast<T*>(member.value), member.choices);
      },
      [](const JsonMember& member, const Json& json) {
        return Traits::read(*static_cast<T*>(member.value), member.choices, json);
      },
      Traits::schema};
  return &codec;
}

}  // namespace weir
