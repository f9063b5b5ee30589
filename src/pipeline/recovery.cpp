#include "pipeline/recovery.h"

#include <algorithm>

#include "base/best_effort.h"
#include "base/text.h"
#include "base/wording.h"
#include "pipeline/definition_json.h"
#include "pipeline/destination.h"
#include "pipeline/recording.h"
#include "pipeline/target.h"

namespace weir::pipeline {
namespace {

using Verdict = Settlement::Verdict;

Error interrupted() {
  return {ErrorKind::cancelled, "the run was interrupted, and none of its rows landed",
          "Load the file again."};
}

Error still_open(const Run& run) {
  return {ErrorKind::outcome_unknown, fmt("it cannot be told yet whether run {} landed", run.id),
          fmt("Try again later. Or look at the table, then say which with `weir runs resolve {} "
              "--landed` or `--failed`.",
              run.id)};
}

/// Read under the fence, so each is final: its run can save no other. Settling removes files, and a
/// process that has lost the lease would otherwise take the new holder's write for an abandoned
/// one.
Result<std::vector<Intent>> intents_to_settle(const Context& context, state::Lease& lease,
                                              const std::string& pipeline) {
  RunStore runs(context.database);
  std::vector<Intent> intents;
  WEIR_TRY(lease.fenced([&]() -> Status {
    intents = WEIR_TRY(runs.intents(pipeline));
    return {};
  }));
  return intents;
}

Status record_late_landing(const Context& context, state::Lease& lease, Run& run,
                           const Intent& intent, const Written& written) {
  run.written = written;
  run.unreported = true;
  run.add(Level::warning,
          "the run ended before it could confirm its commit, but its rows did land");
  return record_landing(context, lease, run, WEIR_TRY(parse_definition(intent.definition)));
}

Result<Settlement> settle_intent(const Context& context, state::Lease& lease,
                                 const Intent& intent) {
  Run run = WEIR_TRY(RunStore(context.database).get(intent.run_id));
  const auto destination =
      WEIR_TRY(open_destination(context, WEIR_TRY(parse_definition(intent.definition))));
  Settlement settlement = WEIR_TRY(destination->settle(intent.detail));
  const bool was_running = run.status == RunStatus::processing;
  if (settlement.verdict == Verdict::landed) {
    WEIR_TRY(record_late_landing(context, lease, run, intent, settlement.written));
  } else if (settlement.verdict == Verdict::not_landed) {
    if (!was_running)
      run.add(Level::info, "none of the run's rows landed, and its files were removed");
    WEIR_TRY(record_failure(context, lease, run,
                            was_running ? interrupted() : run.error.value_or(interrupted()),
                            false));
  } else if (was_running) {
    const Error open{ErrorKind::outcome_unknown,
                     "the run was interrupted during its commit, which has not landed so far",
                     "Load the file again: Weir first checks on this run, so the rows land once."};
    WEIR_TRY(record_failure(context, lease, run,
                            settlement.verdict == Verdict::blocking ? still_open(run) : open,
                            true));
  }
  return settlement;
}

Status abandon(const Context& context, state::Lease& lease, const Intent& intent,
               const std::string& reason) {
  // The destination may be gone for good, which is often why a person has to step in.
  if (const auto destination =
          open_destination(context, WEIR_TRY(parse_definition(intent.definition)))) {
    best_effort("removing a run's files", (*destination)->abandon(intent.detail));
  }
  Run run = WEIR_TRY(RunStore(context.database).get(intent.run_id));
  return record_failure(context, lease, run, {ErrorKind::cancelled, reason}, false);
}

}  // namespace

Status settle_runs(const Context& context, state::Lease& lease, const std::string& pipeline,
                   const std::string& own_run) {
  RunStore runs(context.database);
  for (const Intent& intent : WEIR_TRY(intents_to_settle(context, lease, pipeline))) {
    if (intent.run_id == own_run) continue;
    const auto settlement = settle_intent(context, lease, intent);
    if (!settlement) {
      Error error =
          settlement.error().within(fmt("cannot tell what became of run {}", intent.run_id));
      error.fix += fmt("{}If that cannot be mended, see `weir runs resolve --help`.",
                       error.fix.empty() ? "" : " ");
      return fail(error);
    }
    if (settlement->verdict == Verdict::blocking) return fail(still_open({.id = intent.run_id}));
  }
  for (const Run& summary : WEIR_TRY(runs.processing(pipeline))) {
    if (summary.id == own_run) continue;
    Run run = WEIR_TRY(runs.get(summary.id));
    WEIR_TRY(record_failure(context, lease, run, interrupted(), false));
  }
  return {};
}

void settle_abandoned_runs(const Context& context) {
  const auto unsettled = RunStore(context.database).unsettled_pipelines();
  if (!unsettled || unsettled->empty()) return;
  // A command that only reads should not hang on a store that is down.
  const Settings impatient = without_waiting(context.settings, 0);
  const Context quick = context.with(impatient, context.cancellation);
  for (const std::string& pipeline : *unsettled) {
    if (const auto lease = try_lease_pipeline(quick, pipeline); lease && *lease)
      best_effort("settling abandoned runs", settle_runs(quick, **lease, pipeline));
  }
}

Result<std::optional<std::string>> record_missed_runs(const Context& context, state::Lease& lease,
                                                      Destination& destination) {
  const std::vector<Run> missed = WEIR_TRY(destination.missed_runs());
  if (missed.empty()) return std::nullopt;
  WEIR_TRY(lease.fenced([&]() -> Status {
    for (const Run& run : missed) WEIR_TRY(RunStore(context.database).save(run));
    return {};
  }));
  return fmt(
      "the table has {} that the state had no record of, as after a restore from an older backup. "
      "They are recorded now, and this run follows them.",
      count_of(std::ssize(missed), "run"));
}

Status give_up_runs(const Context& context, state::Lease& lease, const std::string& pipeline) {
  best_effort("settling earlier runs", settle_runs(context, lease, pipeline));
  for (const Intent& intent : WEIR_TRY(intents_to_settle(context, lease, pipeline))) {
    WEIR_TRY(abandon(context, lease, intent,
                     "the run's outcome was still open when its pipeline was reset or deleted"));
  }
  return {};
}

Result<Run> resolve_run(const Context& context, const std::string& run_id, bool landed) {
  RunStore runs(context.database);
  Run run = WEIR_TRY(runs.get(run_id));
  const auto lease = WEIR_TRY(lease_pipeline(context, run.pipeline));
  const std::vector<Intent> intents = WEIR_TRY(intents_to_settle(context, *lease, run.pipeline));
  const auto intent = std::ranges::find(intents, run.id, &Intent::run_id);
  Settlement settlement{Verdict::blocking};
  if (intent != intents.end())
    settlement = settle_intent(context, *lease, *intent).value_or(settlement);
  run = WEIR_TRY(runs.get(run.id));

  if (intent == intents.end() || settlement.verdict == Verdict::landed ||
      settlement.verdict == Verdict::not_landed) {
    if (run.succeeded() == landed) return run;
    return fail(ErrorKind::conflict,
                fmt("run {} is known {}", run.id, landed ? "not to have landed" : "to have landed"),
                "Only a run whose outcome is open can be resolved.");
  }
  if (landed) {
    WEIR_TRY(record_late_landing(context, *lease, run, *intent, settlement.written));
  } else {
    WEIR_TRY(
        abandon(context, *lease, *intent, fmt("{} marked the run as failed", context.actor.label)));
  }
  return runs.get(run.id);
}

}  // namespace weir::pipeline
