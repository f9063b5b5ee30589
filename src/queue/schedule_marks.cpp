#include "queue/schedule_marks.h"

namespace weir::queue {

state::Migrations schedule_migrations() {
  return {"schedules", {R"sql(
    CREATE TABLE schedule_marks (
      name TEXT PRIMARY KEY,
      timing TEXT NOT NULL,
      done_at BIGINT NOT NULL
    ))sql"}};
}

Result<std::map<std::string, ScheduleMark>> schedule_marks(state::Database& database) {
  std::map<std::string, ScheduleMark> marks;
  for (const state::Row& row :
       WEIR_TRY(database.query("SELECT name, timing, done_at FROM schedule_marks")))
    marks[row.text(0)] = {row.text(1), row.integer(2)};
  return marks;
}

Status save_mark(state::Database& database, const std::string& name, const ScheduleMark& mark) {
  WEIR_TRY(
      database.execute("INSERT INTO schedule_marks VALUES ($1, $2, $3) ON CONFLICT (name) DO "
                       "UPDATE SET timing = $2, done_at = $3",
                       {name, mark.timing, mark.done_ms}));
  return {};
}

Status remove_mark(state::Database& database, const std::string& name) {
  WEIR_TRY(database.execute("DELETE FROM schedule_marks WHERE name = $1", {name}));
  return {};
}

}  // namespace weir::queue
