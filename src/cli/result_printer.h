#pragma once

#include <memory>
#include <string>

#include "api/pipelines/query_result.h"
#include "base/folder.h"
#include "model/result_sink.h"

namespace weir::cli {

/// Prints a query's rows as they come, in flat memory.
class ResultPrinter : public ResultSink {
 public:
  /// Ends the output of a query that succeeded. `result` has all but the rows.
  virtual Status finish(const api::QueryResult& result) = 0;
};

std::unique_ptr<ResultPrinter> table_printer();

/// Null is an empty field, and the empty text is `""`. Unless `raw`, text that a spreadsheet would
/// run as a formula gets an apostrophe before it.
std::unique_ptr<ResultPrinter> csv_printer(bool raw);

/// Holds the rows in a file under `temporary_folder` until the end, so that a failure midway still
/// leaves one whole document to print.
Result<std::unique_ptr<ResultPrinter>> json_printer(const std::string& temporary_folder);

}  // namespace weir::cli
