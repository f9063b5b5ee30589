#pragma once

#include <vector>

#include "api/features.h"
#include "service/work_list.h"

namespace weir::service {

/// The schedules that are due. One that is new, or has changed, counts from now.
Result<std::vector<api::Schedule>> due_schedules(WorkList& work_list);

/// Calls the schedule's operation, unless another server is doing so or just has. It counts as done
/// only once the call has ended, so a call that died with its server is made again unless it had
/// done its work, and the times that fell due meanwhile are skipped.
Status run_schedule(WorkList& work_list, const api::Schedule& schedule);

}  // namespace weir::service
