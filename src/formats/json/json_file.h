#pragma once

#include "formats/table_file.h"

namespace weir::formats {

/// JSON Lines, an array of objects, or objects one after another: a row for each object, and a
/// field for each key. Where the only `known` column is `document_column`, one field holds all of
/// each object.
Result<std::unique_ptr<TableFile>> open_json(const InputFile& input, const ReadOptions& options,
                                             const Columns& known, ReadContext& read_context);

}  // namespace weir::formats
