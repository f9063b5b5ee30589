#pragma once

#include "api/features.h"
#include "api/loading/run_replies.h"
#include "pipeline/load.h"

// What the queue of uploads shares with the `load` command.
namespace weir::api {

/// Reads the input of the `load` operation.
Result<pipeline::LoadRequest> read_load_request(const JsonReader& in);

LoadResult run_load(const pipeline::Context& context, const pipeline::LoadRequest& request);

/// Refuses a caller's key or token that is too long to store.
void check_token_size(const JsonReader& in);

}  // namespace weir::api
