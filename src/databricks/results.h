#pragma once

#include <cstdint>
#include <optional>

#include "databricks/workspace.h"
#include "model/result_sink.h"

namespace weir::databricks {

/// Streams the rows of a statement that succeeded with a JSON_ARRAY result, chunk by chunk, inline
/// or linked. Returns whether rows were left out.
Result<bool> read_result(const Workspace& workspace, const JsonReader& answer,
                         std::optional<int64_t> row_limit, ResultSink& sink);

}  // namespace weir::databricks
