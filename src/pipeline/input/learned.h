#pragma once

#include "pipeline/definition.h"

namespace weir::pipeline {

/// Adds to `given` what loads have taught `current`, such as inferred columns and a date order,
/// wherever `given` leaves that open.
void keep_learned(const SourceSettings& current, SourceSettings& given);

}  // namespace weir::pipeline
