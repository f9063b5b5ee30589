#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/typing/cell.h"
#include "formats/typing/survey.h"
#include "formats/typing/typing.h"
#include "model/column.h"

namespace weir::formats {

/// The values that were seen at one path of a column: the column itself, a key, or a list's items.
struct PathSurvey {
  std::string key;
  ColumnSurvey scalars;
  std::vector<PathSurvey> fields;   // In the order of their first appearance.
  std::vector<PathSurvey> element;  // One, once a list has had an item.
  size_t objects = 0;
  size_t last_holder = 0;  // Its parent's count of objects when this key was last met.
  bool any_array = false;
  bool any_scalar = false;
  bool any_null_word = false;  // A string such as "NA", which only text keeps.
  const char* obstacle =
      nullptr;                // Why its objects or arrays can only be text, if they showed that.
  bool is_abandoned = false;  // It passed a limit, so what is inside it is not followed.
};

/// Gathers what the JSON objects and arrays of one column need of a type. Its memory is bounded.
class Shape {
 public:
  /// Requires a cell of `Form::json`.
  void add(const Cell& cell, const Notation& notation);
  /// Notes that the column also has a value that is neither an object nor an array.
  void add_scalar() { root_.any_scalar = true; }
  /// Adds the values of later rows.
  void merge(const Shape& later);

  bool is_nested() const { return root_.objects > 0 || root_.any_array; }
  /// Whether some path has had nothing but nulls, empty objects, empty arrays, or dates that
  /// fit both orders.
  bool is_undecided() const;

  /// The type of a new column, which holds every value that was added. A path whose values fit no
  /// one struct or array is a string, which takes their JSON text.
  ColumnType inferred(const Typing& typing) const;

  /// `saved`, with its scalars widened as columns are, and with new fields after its own if
  /// `adds_fields`. What it still cannot hold is left for conversion to refuse.
  ColumnType grown(const ColumnType& saved, const Typing& typing, bool adds_fields) const;

  /// The orders that the dates at any path prove.
  std::set<DateOrder> proven_orders() const;

  /// A path whose scalars are stored as text.
  struct TextPath {
    std::string path;
    const ColumnType* type = nullptr;  // That part of the column's.
    ColumnFacts facts;
  };
  /// Requires a column of the `inferred` type, which the result points into.
  std::vector<TextPath> text_paths(const Column& column, const Notation& notation) const;

  /// Where `column` keeps objects or arrays as text, and why. Empty where it does not.
  std::string why_text(const Column& column) const;

 private:
  PathSurvey root_;
  size_t paths_ = 0;  // Inside the root.
};

/// The path of a member of `holder`, as messages spell it: "items[]", or "address.city".
std::string member_path(const std::string& path, const ColumnType& holder, const Column& member);

/// What `--type` and `weir table retype` take to give `part`, which lies in the column's type, the
/// `wanted` one. Where that would be too long to read, it makes text of the whole column.
std::string type_argument(const Column& column, const ColumnType& part, std::string_view wanted);

}  // namespace weir::formats
