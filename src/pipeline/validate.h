#pragma once

#include <string>

#include "pipeline/definition.h"

namespace weir::pipeline {

/// Unless `condition` holds, fails with `invalid` for the field at `path`.
Status require(bool condition, const std::string& path, std::string_view problem, std::string fix);

Status validate_name(const std::string& name);

/// Checks the rules that span a definition's fields. An error names the field's path and the fix.
Status validate(const Definition& definition);

/// Checks the keys and partitions against the columns that will be written.
Status validate_columns(const Definition& definition, const Columns& columns);

}  // namespace weir::pipeline
