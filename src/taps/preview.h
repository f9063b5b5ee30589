#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/input_file.h"
#include "model/column.h"
#include "pipeline/context.h"

namespace weir::taps {

/// What a tap fetched, read as a new pipeline would read it.
struct Preview {
  Columns columns;
  int64_t count = 0;
  std::vector<std::vector<std::optional<std::string>>> rows;  // The first 20, as text.
};

Result<Preview> preview_files(const pipeline::Context& context,
                              const std::vector<formats::InputFile>& files);

}  // namespace weir::taps
