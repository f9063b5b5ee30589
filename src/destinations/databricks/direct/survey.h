#pragma once

#include <cstdint>

#include "destinations/databricks/direct/file_sql.h"

// Has the warehouse look into the files. Only names, types, counts and a CSV file's first and last
// lines come back.
namespace weir::destinations::direct {

/// Finds the files' fields, and the delimiter of CSV files, which must all have the same header.
/// The `known` columns help to tell it from a row.
Result<SurveyedFiles> survey_fields(const Ask& ask, CloudFiles files,
                                    const formats::ReadOptions& options, const Columns& known);

/// Reads every value as the load will, and counts the rows.
Result<int64_t> check_rows(const Ask& ask, const SurveyedFiles& source, const Selection& selection);

}  // namespace weir::destinations::direct
