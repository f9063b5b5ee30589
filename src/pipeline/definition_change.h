#pragma once

#include "pipeline/definition.h"

// Edits of a definition that its table could not follow.
namespace weir::pipeline {

/// For a pipeline that has loaded rows. A new type passes only if the next load can give it to the
/// table whatever the stored values are.
Status check_change_over_rows(const Definition& current, const Definition& given);

}  // namespace weir::pipeline
