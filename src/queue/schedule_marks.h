#pragma once

#include <map>
#include <string>

#include "state/database.h"
#include "state/migrations.h"

// How far each schedule has been run.
namespace weir::queue {

struct ScheduleMark {
  std::string timing;  // The schedule's cron expression and time zone when it was marked.
  int64_t done_ms = 0;
};

state::Migrations schedule_migrations();

/// By the schedules' names.
Result<std::map<std::string, ScheduleMark>> schedule_marks(state::Database& database);
Status save_mark(state::Database& database, const std::string& name, const ScheduleMark& mark);
Status remove_mark(state::Database& database, const std::string& name);

}  // namespace weir::queue
