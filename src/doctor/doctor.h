#pragma once

#include <optional>
#include <string>

#include "pipeline/context.h"
#include "pipeline/examination.h"

namespace weir::doctor {

using pipeline::Check;
using pipeline::Examination;
using pipeline::Report;

/// Checks a secret, a pipeline or, with neither, all of them, step by step. It only reads: nothing
/// is created, and no warehouse is started.
Result<Report> examine(const pipeline::Context& context, const std::optional<std::string>& secret,
                       const std::optional<std::string>& pipeline);

}  // namespace weir::doctor
