#pragma once

#include "pipeline/run.h"
#include "queue/upload_store.h"

namespace weir::queue {

/// The run of an upload that is done. For one that is not, an unsaved run that is `processing`.
Result<pipeline::Run> run_of(state::Database& database, const Upload& upload);

/// The run with that id, or the latest attempt of the upload with that token.
Result<pipeline::Run> run_by_id(state::Database& database, const std::string& id);

/// The upload that `run` was an attempt at, if any.
Result<std::optional<Upload>> upload_of(state::Database& database, const pipeline::Run& run);

/// The idempotency key that all attempts at an upload share.
std::string key_of(const Upload& upload);

/// The run to save for an upload that failed before it could start one.
pipeline::Run failed_run(const Upload& upload, const Error& error);

}  // namespace weir::queue
