#pragma once

#include <string_view>

#include "formats/typing/survey.h"
#include "model/column.h"

// Chooses a column's type from the facts of its values. No type chosen here changes a value.
namespace weir::formats {

/// What matters to a column's type besides its values.
struct Typing {
  std::string_view name;  // In snake case.
  Notation notation;
  /// Values that are written differently must stay different, as those of a merge key must.
  bool is_identity = false;
};

/// The type of a new column. Amounts are decimal, and measurements double where each value
/// survives that. What fits no type is a string.
ColumnType infer_type(const ColumnFacts& facts, const Typing& typing);

/// The type that holds both the values of a `saved` column and the numbers or dates among these.
/// It is `saved` unless `can_widen` allows the change. A word never widens a column.
ColumnType widened_type(const ColumnType& saved, const ColumnFacts& facts, const Typing& typing);

/// Whether the values, and the column's name, are those of a spreadsheet's dates saved as numbers.
bool could_be_serials(const ColumnFacts& facts, std::string_view name);

}  // namespace weir::formats
