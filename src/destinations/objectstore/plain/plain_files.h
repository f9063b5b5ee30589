#pragma once

#include <string>
#include <vector>

#include "destinations/objectstore/observation.h"
#include "pipeline/destination.h"

// Parquet or ORC files in Hive-style folders, with no table format over them.
namespace weir::destinations {

/// Writes every file to scratch first, so that the store sees none until the input is known to be
/// good. Then it copies them, saves that they have landed, and removes what they replace.
Result<pipeline::Written> write_plain_files(TableSite& site, Observation& seen, RowSource& rows,
                                            pipeline::Journal& journal);

/// Finishes a write whose files had all landed, and takes back any other.
Result<pipeline::Settlement> settle_plain_files(TableSite& site, const std::string& detail);

/// The pipeline's files as of its last run that landed, even if that run has not ended.
Result<std::vector<std::string>> list_plain_files(TableSite& site);

/// Hands one file's rows to `sink` as `schema`'s columns, with partition values from its path.
Status read_plain_file(TableSite& site, const std::string& location, const iceberg::Schema& schema,
                       const BatchSink& sink);

}  // namespace weir::destinations
