#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <string>

#include "storage/object_store.h"

// Objects as the files that Arrow's readers and writers take.
namespace weir::storage {

/// Closing the stream does not finish the object; `writer` must outlive it.
std::shared_ptr<arrow::io::OutputStream> as_output_stream(ObjectWriter& writer);

/// Reads only the ranges that are asked for. `store` must outlive the file.
Result<std::shared_ptr<arrow::io::RandomAccessFile>> open_for_arrow(ObjectStore& store,
                                                                    const std::string& location);

}  // namespace weir::storage
