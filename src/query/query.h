#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/result_sink.h"
#include "pipeline/context.h"
#include "pipeline/destination.h"

namespace weir::query {

struct Query {
  std::optional<std::string> text;  // Without one, all of `pipeline`.
  std::optional<std::string> pipeline;
  std::optional<int64_t> row_limit;
  // These two apply to `pipeline`; other tables are read as they are now.
  std::optional<int64_t> snapshot;
  std::optional<int64_t> as_of_ms;
  /// Asked before the SQL reads any pipeline, by the name that it gives, and of a table's owner.
  std::function<Status(const std::string& pipeline)> admit;
};

using pipeline::QueryReport;

/// Runs one read-only SELECT in which pipelines are the table names. With a Databricks pipeline as
/// `pipeline`, it runs on that one's warehouse instead.
Result<QueryReport> run_query(const pipeline::Context& context, const Query& query,
                              ResultSink& sink);

}  // namespace weir::query
