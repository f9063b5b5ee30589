#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir {

/// A number that cannot be mixed up with one of another `Tag`.
template <class Tag>
struct StrongId {
  int64_t value = 0;
  auto operator<=>(const StrongId&) const = default;
};

/// From the operating system's secure generator.
std::string random_bytes(size_t count);

/// A version 4 UUID in its usual text form.
std::string random_uuid();

/// Sixteen bytes in the text form of a UUID.
std::string uuid_text(std::string_view bytes);

/// Between 1 and the largest int64.
int64_t random_positive();

}  // namespace weir
