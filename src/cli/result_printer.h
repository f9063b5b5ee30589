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

/// Prints what an operation streams. For --json it is held in a file, and then printed as one
/// document: JSON Lines as `{"results": […]}`, and other text as `{"text": "…"}`.
class StreamPrinter {
 public:
  StreamPrinter(std::string media_type, bool as_document, std::string temporary_folder)
      : media_type_(std::move(media_type)),
        as_document_(as_document),
        temporary_folder_(std::move(temporary_folder)) {}

  Status write(std::string_view text);
  /// Ends the output of an operation that succeeded.
  Status finish() const;

 private:
  std::string media_type_;
  bool as_document_;
  std::string temporary_folder_;
  std::unique_ptr<Scratch> scratch_;
  std::optional<File> held_;
};

}  // namespace weir::cli
