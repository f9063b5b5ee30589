#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/read_options.h"
#include "formats/typing/cell.h"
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
  bool is_key = false;       // A part of the merge key, which is never null in every part.
  bool is_identity = false;  // Refuses a value that would equal one that is written differently.
  std::string currency;      // Of its amounts. With none, only a declared type takes amounts.
  bool ignores_new_fields = false;  // Leaves out an object's keys that its struct lacks.
  /// For a field inside a column: the argument of `--type` that gives the field this type.
  std::function<std::string(std::string_view type)> type_argument;
};

/// A cell that does not fit its column. The message goes on from the value: "is not a date".
struct BadCell {
  size_t row = 0;
  Error error;
  std::string path;   // In a nested column, as "items[].price". Else empty, and so is `value`.
  std::string value;  // The part of the cell at that path.
};

struct Converted {
  std::shared_ptr<arrow::Array> array;  // Of `arrow_type(request.column.type)`.
  std::vector<BadCell> bad_cells;       // By row. The array has no meaningful value there.
};

/// Unless `finds_all_bad_cells`, it stops at the first, and the array is then cut short.
Result<Converted> convert(std::span<const Cell> cells, const ColumnRequest& request,
                          const Notation& notation, bool finds_all_bad_cells);

}  // namespace weir::formats
