#pragma once

#include "service/work_list.h"

namespace weir::service {

/// Loads the first upload of a pipeline that no other worker, in any process, is loading for.
/// False where there was none.
///
/// An attempt that a crash, a shutdown or an outage of the state cut short is made again as a new
/// run with the same idempotency key, so the rows land once whatever became of the first.
Result<bool> load_next_upload(WorkList& work_list);

}  // namespace weir::service
