#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace weir {

/// How a result's values, which all travel as text, are to be shown.
enum class ValueKind {
  text,     // Also dates and times.
  number,   // A JSON number where it can be one.
  decimal,  // A number that JSON carries as text, to keep its digits.
  boolean,
  json,  // A list, struct or map.
};

struct ResultColumn {
  std::string name;
  ValueKind kind = ValueKind::text;
};

using ResultRow = std::vector<std::optional<std::string_view>>;

/// Takes a query's result as it is produced.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  virtual Status begin(const std::vector<ResultColumn>& columns) = 0;
  /// The row's text is valid only during the call.
  virtual Status add(const ResultRow& row) = 0;
};

}  // namespace weir
