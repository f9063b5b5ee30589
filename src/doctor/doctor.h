#pragma once

#include <optional>
#include <string>

#include "doctor/report.h"
#include "pipeline/context.h"

namespace weir::doctor {

/// Checks a secret, a pipeline or, with neither, all of them, step by step. It only reads: nothing
/// is created, and no warehouse is started.
Result<Report> examine(const pipeline::Context& context, const std::optional<std::string>& secret,
                       const std::optional<std::string>& pipeline);

}  // namespace weir::doctor
