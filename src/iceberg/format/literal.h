#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "iceberg/format/schema.h"
#include "model/int128.h"

namespace weir::iceberg {

/// One value of a primitive type, or null. Integers, dates and times are `int64_t`, a decimal is
/// its unscaled `Int128`, and text and bytes are `std::string`. Values of one type order with `<`.
using Literal = std::variant<std::monostate, bool, int64_t, double, Int128, std::string>;

inline bool is_null(const Literal& value) { return value.index() == 0; }
bool is_nan(const Literal& value);

/// Like `<`, with -0.0 before 0.0.
bool sorts_before(const Literal& a, const Literal& b);

/// The specification's single-value form, used for bounds. Requires a value that is not null.
std::string to_bytes(const Literal& value, const Type& type);

/// Also reads what was written before the type was promoted. Null where the bytes do not fit.
Literal from_bytes(std::string_view bytes, const Type& type);

/// The fewest big-endian bytes that hold `value` in two's complement.
std::string shortest_bytes(Int128 value);

/// Bounds of at most 16 code points for a text, or 16 bytes for a binary. An upper bound is
/// raised so that it still encloses the value, and is absent where it cannot be.
Literal truncated_lower_bound(const Literal& value, const Type& type);
std::optional<Literal> truncated_upper_bound(const Literal& value, const Type& type);

/// As Java writes it in a partition's path.
std::string to_human(const Literal& value, const Type& type);

}  // namespace weir::iceberg
