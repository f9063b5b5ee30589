#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "model/column.h"

namespace weir {

enum class TransformKind {
  identity,
  year,
  month,
  day,
  hour,
  bucket,
  truncate,
  always_null,
  unknown
};

/// How a partition's value follows from a column's.
struct Transform {
  TransformKind kind = TransformKind::identity;
  int width = 0;  // The number of buckets, or the width to truncate to.

  bool operator==(const Transform&) const = default;
};

/// "identity", "day", "bucket" and so on; "void" for `always_null`.
std::string_view to_string(TransformKind kind);

/// One entry of `partitionBy`: `site`, `day(order_ts)`, `bucket(16, id)`.
struct PartitionBy {
  std::string column;
  Transform transform;

  bool operator==(const PartitionBy&) const = default;
};

Result<PartitionBy> parse_partition_by(std::string_view text);
std::string to_string(const PartitionBy& partition);

/// Fails where the transform is not defined for the column's type.
Status check_partition_type(const PartitionBy& partition, const ColumnType& type);

}  // namespace weir
