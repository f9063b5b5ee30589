#include "service/table_keeper.h"

#include "access/audit.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/wording.h"
#include "pipeline/definition_store.h"
#include "pipeline/run_store.h"
#include "pipeline/target.h"
#include "pipeline/upkeep.h"

namespace weir::service {
namespace {

constexpr int64_t first_round_after_ms = 3'600'000;
constexpr int64_t between_rounds_ms = 86'400'000;
constexpr int64_t runs_for_a_turn = 16;

Status maintain(const pipeline::Context& context, const std::string& name) {
  const auto definition = WEIR_TRY(pipeline::DefinitionStore(context.database).find(name));
  if (!definition || !definition->maintenance.enabled ||
      !definition->target->traits().has_snapshots ||
      !WEIR_TRY(pipeline::RunStore(context.database).last_landed(name)))
    return {};
  access::AuditEntry entry{.actor = context.actor,
                           .category = "pipeline",
                           .action = "maintain",
                           .resource_type = "pipeline",
                           .resource_name = name};
  if (const auto done = pipeline::follow_policy(context, *definition, /*lazy=*/true); !done) {
    if (done.error().kind == ErrorKind::busy || context.cancellation.cancelled()) return {};
    log_failure("maintaining " + name, fail(done.error()));
    entry.outcome = access::Outcome::failure;
    entry.message = done.error().describe();
  } else if (done->compacted.files_removed + done->expired.snapshots_removed == 0) {
    return {};
  } else {
    entry.message =
        fmt("rewrote {}, and expired {}", count_of(done->compacted.files_removed, "file"),
            count_of(done->expired.snapshots_removed, "snapshot"));
  }
  return access::record_audit(context.database, entry);
}

}  // namespace

TableKeeper::TableKeeper(WorkList& work_list)
    : work_list_(work_list), next_round_ms_(now_ms() + first_round_after_ms) {}

Status TableKeeper::tend() {
  Work work(work_list_, {"system", "maintenance"});
  const pipeline::Context context = work.context();
  for (const auto& [name, count] :
       WEIR_TRY(pipeline::RunStore(context.database).count_after(position_)))
    runs_[name] += count;
  const bool is_round = now_ms() >= next_round_ms_;
  if (is_round) next_round_ms_ = now_ms() + between_rounds_ms;
  for (auto& [name, count] : runs_) {
    if (work.is_shutting_down() || (count < runs_for_a_turn && !is_round)) continue;
    count = 0;
    WEIR_TRY(maintain(context, name));
  }
  return {};
}

}  // namespace weir::service
