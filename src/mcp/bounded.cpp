#include "mcp/bounded.h"

#include "base/json.h"
#include "base/unicode.h"

namespace weir::mcp {
namespace {

constexpr size_t shortest_cut_text = 64;
constexpr size_t widest_record = 48;  // A wider object is a row or a map, which may lose members.

struct Largest {
  size_t widest_kept = widest_record;
  Json* value = nullptr;
  size_t bytes = 0;
};

/// Returns about the size of `value` as text.
size_t find_largest(Json& value, Largest& largest) {
  size_t bytes = value.is_string() ? value.get_ref<const std::string&>().size() : 8;
  if (value.is_structured()) {
    for (const auto& [key, part] : value.items()) bytes += key.size() + find_largest(part, largest);
  }
  const bool can_shrink = (value.is_array() && value.size() > 1) ||
                          (value.is_object() && value.size() > largest.widest_kept) ||
                          (value.is_string() && bytes > 8 * shortest_cut_text);
  if (can_shrink && bytes > largest.bytes) largest = {largest.widest_kept, &value, bytes};
  return bytes;
}

}  // namespace

bool cut_to_fit(Json& result, size_t most_bytes) {
  bool was_cut = false;
  while (to_text(result).size() > most_bytes) {
    Largest largest;
    find_largest(result, largest);
    if (largest.value == nullptr) {  // Only nested records are left to cut.
      largest.widest_kept = 1;
      for (Json& member : result) find_largest(member, largest);
    }
    if (largest.value == nullptr) break;
    Json& value = *largest.value;
    if (value.is_structured()) {
      value.erase(std::next(value.begin(), static_cast<int64_t>(value.size() / 2)), value.end());
    } else {
      const std::string text = to_utf8(to_code_points(value.get<std::string>()));
      value = std::string(first_code_points(text, count_code_points(text) / 2)) + "…";
    }
    was_cut = true;
  }
  return was_cut;
}

}  // namespace weir::mcp
