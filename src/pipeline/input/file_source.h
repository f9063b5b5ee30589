#pragma once

#include <memory>

#include "pipeline/input/load_input.h"

namespace weir::pipeline {

/// The rows of files that Weir reads itself. Its cursor is the list of the files loaded.
std::unique_ptr<Source> make_file_source(LoadInput input);

}  // namespace weir::pipeline
