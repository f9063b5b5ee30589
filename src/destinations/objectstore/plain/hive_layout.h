#pragma once

#include <map>
#include <string>
#include <vector>

#include "iceberg/format/partition_spec.h"

namespace weir::destinations {

/// "site=north/day=2024-01-31/", escaped as Hive does; empty for no partitions.
Result<std::string> hive_folder(const iceberg::BoundSpec& spec,
                                const iceberg::Partition& partition);

/// The columns that the folders of `path` name, outermost first.
std::vector<std::string> hive_columns(const std::string& path);

/// The values that the folders of `path` give columns of `schema`, by field id.
Result<std::map<int32_t, iceberg::Literal>> hive_values(const iceberg::Schema& schema,
                                                        const std::string& path);

/// `folder` with the partition column `from`, if it has that, called `to`.
std::string with_column_renamed(const std::string& folder, const std::string& from,
                                const std::string& to);

}  // namespace weir::destinations
