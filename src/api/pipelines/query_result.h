#pragma once

#include <string>
#include <vector>

#include "base/json_record.h"
#include "model/result_sink.h"

namespace weir::api {

struct QueryResult {
  std::vector<std::string> columns;
  std::vector<ValueKind> kinds;
  std::vector<JsonObject> results;  // Empty where the rows went to `Caller::rows`.
  int64_t count = 0;
  bool truncated = false;
  std::vector<std::string> warnings;
  std::string pipeline, sql, path, format, snapshot_id;
  Instant snapshot_timestamp;
  WEIR_RECORD("QueryResult", columns, results, count,
              one_of(kinds, "text|number|decimal|boolean|json"), unless_empty(truncated),
              unless_empty(warnings), unless_empty(pipeline), unless_empty(sql), unless_empty(path),
              unless_empty(format), unless_empty(snapshot_id), unless_empty(snapshot_timestamp));
};

/// A query's row as the text of a JSON object. Decimals, dates and times are strings, and so are
/// NaN and the infinities, which JSON has no number for, and integers beyond 64 bits, which its
/// readers round.
std::string row_to_json(const std::vector<ResultColumn>& columns, const ResultRow& row);

/// Makes a text of each number that a double cannot hold, such as a long decimal in a list.
std::string with_long_numbers_quoted(std::string_view json);

}  // namespace weir::api
