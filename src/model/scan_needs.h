#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/column.h"

namespace weir {

/// A test that every row which a query uses must pass.
struct Condition {
  enum class Test { one_of, below, at_most, above, at_least };

  struct Constant {
    std::string text;
    std::optional<TypeKind> type;  // Nothing for a bare string, which takes the column's type.
  };

  std::string column;
  Test test = Test::one_of;
  std::vector<Constant> values;  // Several only for `one_of`.
};

/// What a query needs of a table. Giving it more is always right.
struct ScanNeeds {
  std::vector<Condition> conditions;
  /// Set where the query only shows rows as they are, so that the first so many will do.
  std::optional<int64_t> first_rows;
  /// Where set, the query uses no column whose name, in ASCII lower case, is not among these.
  std::optional<std::set<std::string>> columns;
};

}  // namespace weir
