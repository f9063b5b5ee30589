#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <string>

#include "model/rows.h"

namespace weir::formats {

enum class Columnar { parquet, orc };

/// Writes what `feed` gives to a new zstd-compressed file on this machine, and counts its rows.
/// With no rows, the file is not valid.
Result<int64_t> write_columnar(Columnar format, const std::string& path, const PartFeed& feed);

/// Hands over the file's rows with the names and types that it has.
Status read_columnar(Columnar format, const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                     const BatchSink& sink);

}  // namespace weir::formats
