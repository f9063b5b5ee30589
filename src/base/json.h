#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_fwd.h"
#include "base/result.h"

namespace weir {

/// Fails with `invalid`, naming the line and column. Integers keep all 64 bits.
Result<Json> parse_json(std::string_view text);

/// The library's complaint without its code, and without its echo of what could be a secret.
std::unexpected<Error> invalid_json(const Json::exception& error);

/// On one line. Invalid UTF-8 becomes U+FFFD instead of throwing.
std::string to_text(const Json& json);
std::string to_pretty_text(const Json& json);

/// Sets `object[key]` unless there is no value.
template <class T>
void put_if_set(Json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

/// Sets `object[key]` unless the text or collection is empty.
template <class T>
void put_unless_empty(Json& object, const char* key, const T& value) {
  if (!value.empty()) object[key] = value;
}

template <class Items, class Encode>
Json json_array(const Items& items, Encode encode) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(encode(item));
  return array;
}

}  // namespace weir
