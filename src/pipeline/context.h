#pragma once

#include <memory>
#include <string>

#include "access/context.h"

namespace weir::pipeline {

using access::Context;
using access::Observer;

/// Waits for the pipeline's lease, which every change to its table or its runs requires.
Result<std::unique_ptr<state::Lease>> lease_pipeline(const Context& context,
                                                     const std::string& pipeline);

/// Null where someone else holds it.
Result<std::unique_ptr<state::Lease>> try_lease_pipeline(const Context& context,
                                                         const std::string& pipeline);

/// For a step that must not hang on a system that is down: it retries for at most `retry_seconds`,
/// and looks at a statement once instead of waiting for it.
Settings without_waiting(Settings settings, int64_t retry_seconds);

}  // namespace weir::pipeline
