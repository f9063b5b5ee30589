#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "iceberg/format/literal.h"
#include "model/partitioning.h"

namespace weir::iceberg {

/// "identity", "day", "bucket[16]" and so on. Any other text gives `TransformKind::unknown`.
Transform parse_transform(std::string_view text);
std::string transform_name(Transform transform);

bool is_defined_for(Transform transform, const Type& source);
Type result_type(Transform transform, const Type& source);

/// Requires `is_defined_for(transform, source)`. Null gives null.
Literal apply_transform(Transform transform, const Type& source, const Literal& value);

/// The hash that buckets are taken from.
int32_t bucket_hash(const Literal& value);

/// A transform's result as it stands in a path: "2024-01" for a month.
std::string to_human(Transform transform, const Type& source, const Literal& result);

}  // namespace weir::iceberg
