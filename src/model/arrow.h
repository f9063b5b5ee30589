#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include "base/result.h"
#include "model/column.h"

// Where Weir's types and errors meet Arrow's.
namespace weir {

/// Wraps `error` so that `checked` gets it back whole from a call into Arrow.
arrow::Status to_arrow(const Error& error);
arrow::Status to_arrow(const Status& status);

Status checked(const arrow::Status& status);

template <class T>
Result<T> checked(arrow::Result<T> result) {
  WEIR_TRY(checked(result.status()));
  return std::move(result).ValueUnsafe();
}

/// Integers narrower than 32 bits widen to it, and times are in microseconds, as tables store them.
std::shared_ptr<arrow::DataType> arrow_type(const ColumnType& type);
std::shared_ptr<arrow::Schema> arrow_schema(const Columns& columns);

}  // namespace weir
