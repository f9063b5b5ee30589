#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "iceberg/format/literal.h"
#include "iceberg/format/schema.h"

// Iceberg's types and values as Arrow's.
namespace weir::iceberg {

/// With field ids, and names as Parquet files get them. Fails for a type of a later format version.
Result<std::shared_ptr<arrow::Schema>> to_arrow_schema(const Schema& schema);

/// The id that a Parquet file gives a column.
std::optional<int32_t> field_id_of(const arrow::Field& field);
std::shared_ptr<arrow::Field> with_field_id(const arrow::Field& field, int32_t id);

/// Requires an array of a primitive type that `to_arrow_schema` yields.
Literal value_at(const arrow::Array& array, int64_t row);

/// `value`, `length` times.
Result<std::shared_ptr<arrow::Array>> constant_array(const Literal& value,
                                                     const std::shared_ptr<arrow::DataType>& type,
                                                     int64_t length);

}  // namespace weir::iceberg
