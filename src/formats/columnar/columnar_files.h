#pragma once

#include <arrow/io/type_fwd.h>

#include <functional>
#include <memory>
#include <string>

#include "model/rows.h"

namespace weir::formats {

enum class Columnar { parquet, orc };

/// Writes what `feed` gives to a new zstd-compressed file on this machine, and counts its rows.
/// With no rows, the file is not valid.
Result<int64_t> write_columnar(Columnar format, const std::string& path, const PartFeed& feed);

/// Writes all of `rows`, in order, to a new file as an Arrow IPC stream.
Status write_arrow_stream(RowSource& rows, const std::string& path);

/// Hands over the file's rows with the names and types that it has. With `is_wanted`, it may
/// leave the other columns out, and does not read them.
Status read_columnar(Columnar format, const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                     const BatchSink& sink,
                     const std::function<bool(const std::string&)>& is_wanted = {});

/// From the footer alone.
Result<int64_t> count_columnar(Columnar format,
                               const std::shared_ptr<arrow::io::RandomAccessFile>& file);

}  // namespace weir::formats
