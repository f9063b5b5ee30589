#pragma once

#include "pipeline/context.h"
#include "queue/upload_store.h"

namespace weir::queue {

/// Makes the files durable, queues them, and returns the token to follow them by. A repeated
/// idempotency key gives the first upload's token, or fails where the content differs.
Result<std::string> enqueue_upload(const pipeline::Context& context, int64_t max_queue,
                                   Upload upload, const std::vector<GivenFile>& received);

/// Fails with `busy` while the queue is full. A front end asks before it takes a large body.
Status require_queue_room(state::Database& database, int64_t max_queue);

/// Fails where the sender gave a fingerprint, and the files that arrived have another.
Status check_arrived_whole(const pipeline::Context& context,
                           const std::optional<std::string>& expected,
                           const std::vector<GivenFile>& received);

}  // namespace weir::queue
