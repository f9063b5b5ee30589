#pragma once

#include <string>
#include <thread>

#include "pipeline/context.h"

namespace weir::queue {

/// Asks whichever process has this run, or this upload, to stop it.
Status request_cancel(state::Database& database, const std::string& id);
Result<bool> is_cancel_requested(state::Database& database, const std::string& id);

/// Polls for such a request for as long as the result lives, and passes it on to `cancellation`.
std::jthread watch_for_cancel(state::Database& database, std::string id,
                              Cancellation& cancellation);

/// Fails while uploads wait for the pipeline: they were acknowledged, and would be lost.
Status require_no_uploads(const pipeline::Context& context, const std::string& pipeline);

}  // namespace weir::queue
