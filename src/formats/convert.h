#pragma once

#include <memory>
#include <span>
#include <string>

#include "formats/cell.h"
#include "formats/csv_options.h"
#include "model/column.h"

namespace arrow {
class Array;
}

namespace weir::formats {

/// Where a column's type came from, which decides how much a value may bend to fit it.
enum class Origin {
  declared,  // By a person: 007 is 7, and "yes" is true.
  inferred,  // In an earlier load: nothing that would lose information is accepted.
  guessed,   // In this load: only what the guess itself would have accepted.
};

struct ColumnRequest {
  Column column;
  Origin origin = Origin::declared;
  bool is_key = false;  // Refuses nulls.
};

/// A cell that does not fit its column. The message goes on from the value: "is not a date".
struct BadCell {
  size_t row = 0;
  Error error;
};

/// The array, of `arrow_type(request.column.type)`, or the first cell that does not fit.
std::expected<std::shared_ptr<arrow::Array>, BadCell> convert(std::span<const Cell> cells,
                                                              const ColumnRequest& request,
                                                              const Notation& notation);

}  // namespace weir::formats
