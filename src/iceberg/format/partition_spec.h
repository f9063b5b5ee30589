#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/format/transform.h"

namespace weir::iceberg {

constexpr int32_t first_partition_field_id = 1000;

struct PartitionField {
  int32_t source_id = 0;
  int32_t field_id = 0;
  std::string name;
  Transform transform;
  std::string unknown_transform;  // Its text, where the transform's kind is `unknown`.
};

struct PartitionSpec {
  int32_t id = 0;
  std::vector<PartitionField> fields;

  bool is_unpartitioned() const;
};

/// One value for each field of a spec.
using Partition = std::vector<Literal>;

/// A spec with the types of its source columns and of its values.
struct BoundSpec {
  PartitionSpec spec;
  std::vector<Type> source_types;
  std::vector<Type> value_types;

  /// "site=north/day=2024-01-31", form-encoded as Java does it.
  std::string path_of(const Partition& partition) const;
};

/// A column is looked for in each of `schemas` in turn, since an old spec can name a dropped one.
Result<BoundSpec> bind_spec(const PartitionSpec& spec, const std::vector<const Schema*>& schemas);

Result<PartitionSpec> make_spec(const Schema& schema, const std::vector<PartitionBy>& partition_by);

/// Appends bytes that are equal exactly where two values are, NaN included.
void append_key(const Literal& value, std::string& key);
std::string key_of(const Partition& partition);

}  // namespace weir::iceberg
