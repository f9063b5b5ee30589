#pragma once

#include <string>

#include "pipeline/context.h"
#include "pipeline/destination.h"

// Changes a table's columns on request, and its pipeline's definition with them. Each call takes
// the pipeline's lease and settles its interrupted runs first.
namespace weir::pipeline {

Result<Altered> retype_columns(const Context& context, const std::string& pipeline,
                               Columns columns);

Result<Altered> rename_column(const Context& context, const std::string& pipeline,
                              const std::string& old_name, const std::string& new_name);

}  // namespace weir::pipeline
