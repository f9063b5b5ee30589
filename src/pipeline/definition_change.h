#pragma once

#include "pipeline/definition.h"

// Edits that would mix unlike files in one folder.
namespace weir::pipeline {

Status check_format_change(const Definition& current, const Definition& given);

/// For a pipeline that has loaded rows.
Status check_change_over_rows(const Definition& current, const Definition& given);

}  // namespace weir::pipeline
