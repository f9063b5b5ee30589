#include "api/access/later_runs.h"

#include "pipeline/repeats/landing_store.h"
#include "pipeline/run_store.h"
#include "taps/tap_history.h"

namespace weir::api {
namespace {

/// Left behind, the cursor would fetch these rows a second time.
Status keep_cursor_after(const std::string& load_id, state::Database& later,
                         state::Database& backup) {
  const auto run = WEIR_TRY(taps::TapHistory::find_run(later, load_id));
  if (!run) return {};
  const taps::Cursor cursor = WEIR_TRY(taps::TapHistory(later, run->tap).cursor());
  if (cursor.load_id != load_id) return {};
  taps::TapHistory ledger(backup, run->tap);
  WEIR_TRY(ledger.save(*run));
  WEIR_TRY(ledger.move_cursor(cursor.value, load_id));
  return {};
}

}  // namespace

Status keep_later_runs(state::Database& later, state::Database& backup) {
  pipeline::RunStore from(later);
  pipeline::RunStore to(backup);
  return backup.transaction([&]() -> Status {
    WEIR_TRY(to.release_as_in(later));
    WEIR_TRY(pipeline::LandingStore::copy_later(later, backup));
    // An Iceberg table shows its own runs.
    for (const std::string& id : WEIR_TRY(from.landed_without_snapshot())) {
      const Result<pipeline::Run> known = to.get(id);
      if (known) continue;
      if (known.error().kind != ErrorKind::not_found) return fail(known.error());
      const pipeline::Run run = WEIR_TRY(from.get(id));
      WEIR_TRY(to.save(run));
      WEIR_TRY(to.mark_announced(run));
      WEIR_TRY(keep_cursor_after(id, later, backup));
    }
    return {};
  });
}

}  // namespace weir::api
