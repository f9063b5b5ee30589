#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "destinations/databricks/direct/file_sql.h"
#include "formats/csv/csv_layout.h"

// The warehouse takes a CSV file's first line for its header and every other for a row. Weir's own
// rules are applied to the lines at either end, to refuse a file for which that is wrong.
namespace weir::destinations::direct {

struct CsvEdges {
  std::string file;
  int64_t lines = 0;
  int64_t size = 0;  // Unpacked, in characters.
  formats::CsvLayout layout;
  int64_t header_lines = 0;  // With the blank ones above.
};

/// Fails unless all files start with the same header, and with nothing else above their rows.
Result<std::vector<CsvEdges>> check_headers(const Ask& ask, const CloudFiles& files,
                                            const formats::ReadOptions& options,
                                            const Columns& known);

/// Fails where a file ends in a total or a remark, or in what could be one.
Status check_footers(const Ask& ask, const SurveyedFiles& source,
                     const std::vector<CsvEdges>& edges, const formats::ReadOptions& options);

}  // namespace weir::destinations::direct
