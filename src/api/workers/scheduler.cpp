#include "api/workers/scheduler.h"

#include <map>

#include "api/dispatch.h"
#include "base/clock.h"
#include "base/cron/cron.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"

namespace weir::api {
namespace {

constexpr const char* select_marks = "SELECT name, timing, done_at FROM schedule_marks";

std::string timing_of(const Schedule& schedule) {
  return fmt("{} {}", schedule.cron, schedule.time_zone);
}

int64_t due_after(const Schedule& schedule, int64_t done_ms) {
  const auto cron = Cron::parse(schedule.cron, schedule.time_zone);
  return cron ? cron->next_after(done_ms).value_or(INT64_MAX) : INT64_MAX;
}

Status mark_done(state::Database& database, const Schedule& schedule, int64_t done_ms) {
  WEIR_TRY(
      database.execute("INSERT INTO schedule_marks VALUES ($1, $2, $3) ON CONFLICT (name) DO "
                       "UPDATE SET timing = $2, done_at = $3",
                       {schedule.name, timing_of(schedule), done_ms}));
  return {};
}

}  // namespace

state::Migrations schedule_migrations() {
  return {"schedules", {R"sql(
    CREATE TABLE schedule_marks (
      name TEXT PRIMARY KEY,
      timing TEXT NOT NULL,
      done_at BIGINT NOT NULL
    ))sql"}};
}

Result<std::vector<Schedule>> due_schedules(WorkList& work_list) {
  Work work(work_list, {"system", "schedule"});
  const pipeline::Context context = work.context();
  std::map<std::string, state::Row> marks;
  for (const state::Row& row : WEIR_TRY(context.database.query(select_marks)))
    marks[row.text(0)] = row;
  std::vector<Schedule> due;
  for (const Feature& feature : features()) {
    if (feature.schedules == nullptr) continue;
    for (const Schedule& schedule : WEIR_TRY(feature.schedules(context))) {
      const auto mark = marks.extract(schedule.name);
      if (!mark || mark.mapped().text(1) != timing_of(schedule)) {
        WEIR_TRY(mark_done(context.database, schedule, now_ms()));
      } else if (due_after(schedule, mark.mapped().integer(2)) <= now_ms()) {
        due.push_back(schedule);
      }
    }
  }
  for (const auto& [name, unused] : marks)
    WEIR_TRY(context.database.execute("DELETE FROM schedule_marks WHERE name = $1", {name}));
  return due;
}

Status run_schedule(WorkList& work_list, const Schedule& schedule) {
  const Install& install = work_list.install();
  const auto lease = WEIR_TRY(install.try_lease("the schedule of " + schedule.name));
  if (lease == nullptr) return {};
  const auto mark = WEIR_TRY(
      install.database().query_first(fmt("{} WHERE name = $1", select_marks), {schedule.name}));
  const int64_t due_ms = mark ? due_after(schedule, mark->integer(2)) : INT64_MAX;
  if (due_ms > now_ms()) return {};
  const Operation* operation = find_operation(schedule.operation);
  if (operation == nullptr)
    return fail(ErrorKind::internal, "there is no operation " + schedule.operation);

  Work work(work_list, {"system", "schedule"});
  const auto mark_at = [&](int64_t done_ms) {
    return lease->fenced([&] { return mark_done(install.database(), schedule, done_ms); });
  };
  if (schedule.done_since) {
    const auto began_ms = schedule.done_since(work.context(), due_ms);
    if (!began_ms && began_ms.error().kind == ErrorKind::busy) return {};
    if (WEIR_TRY(began_ms)) return mark_at(**began_ms);
  }
  const Caller caller{.grants = access::Grants::everything(), .server = &install.server()};
  const Reply reply = dispatch(*operation, work.context(), caller, schedule.input);
  Json fields = {{"schedule", schedule.name}};
  if (reply.failure) fields["error"] = reply.failure->describe();
  log_event("schedule ran", fields, reply.failure ? "warning" : "info");
  if (reply.failure && work.is_shutting_down()) return {};
  return mark_at(now_ms());
}

}  // namespace weir::api
