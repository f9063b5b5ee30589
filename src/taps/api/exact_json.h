#pragma once

#include <string>
#include <string_view>

#include "base/json.h"

// JSON whose numbers keep their digits. A number that is no 64-bit integer is held as a binary
// value with its text, so only these functions may print such a document.
namespace weir::taps {

/// Fails with `bad_data`.
Result<Json> parse_exact(std::string_view text);

/// On one line. With `sorts_members`, equal values give equal texts.
std::string exact_text(const Json& json, bool sorts_members = false);

/// A string without its quotes, and any other value as JSON.
std::string plain_text(const Json& json);

/// The value at a path such as `meta.next` or `data.-1.id`, where a negative number counts from the
/// end of a list. A member's name may itself hold dots. Null where there is none.
const Json* value_at(const Json& json, std::string_view path);

}  // namespace weir::taps
