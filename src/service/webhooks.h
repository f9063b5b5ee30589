#pragma once

#include "service/metrics.h"
#include "service/work_list.h"

namespace weir::service {

/// Logs, counts and queues a notification for each run that has ended, in whichever process.
Status announce_runs(WorkList& work_list, Metrics& metrics);

/// Sends the first notification that is due at `url`, signed as Standard Webhooks describes. True
/// if one was delivered.
Result<bool> deliver_next(WorkList& work_list, Metrics& metrics, const std::string& url);

}  // namespace weir::service
