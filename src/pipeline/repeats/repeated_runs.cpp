#include "pipeline/repeats/repeated_runs.h"

#include "base/clock.h"
#include "base/text.h"
#include "pipeline/definition_store.h"
#include "pipeline/repeats/content.h"
#include "pipeline/repeats/landing_store.h"
#include "pipeline/repeats/table_history.h"
#include "pipeline/run_store.h"
#include "pipeline/target.h"

namespace weir::pipeline {

namespace {

/// The first of `runs` whose rows are still there. Undoing a rollback can bring back an earlier
/// one.
Result<std::optional<Run>> first_standing(const Context& context, const std::vector<Run>& runs,
                                          Destination& destination) {
  for (const Run& run : runs) {
    if (!WEIR_TRY(was_taken_back(context, destination, run.id, run.written.table))) return run;
  }
  return std::nullopt;
}

/// 0.1.0 took no values from folders, so its fingerprints end before them.
Result<bool> has_same_content(const Context& context, const Run& first, const Run& run) {
  if (first.fingerprint == run.fingerprint) return true;
  return first.fingerprint == without_folder_values(run.fingerprint) &&
         !WEIR_TRY(LandingStore(context.database, run.pipeline).knows_files_of(first.id));
}

}  // namespace

void warn_of_same_bytes(const Context& context, Run& run, Destination& destination) {
  if (run.mode != spelling(WriteMode::append) || run.written.rows == 0) return;
  const auto earlier =
      RunStore(context.database)
          .with_fingerprint(run.pipeline, run.fingerprint)
          .and_then([&](const auto& found) { return first_standing(context, found, destination); });
  if (!earlier || !*earlier) return;
  run.add(Level::warning,
          fmt("run {} loaded identical content on {}, so these rows may now be there twice. "
              "--idempotency-key makes a repeat a no-op.",
              (*earlier)->id, iso_instant((*earlier)->started_ms).substr(0, 10)));
}

Result<std::optional<Run>> find_repeated(const Context& context, const Run& run,
                                         Destination& destination) {
  RunStore runs(context.database);
  if (run.idempotency_key) {
    auto first = WEIR_TRY(first_standing(
        context, WEIR_TRY(runs.with_key(run.pipeline, *run.idempotency_key)), destination));
    if (!first || WEIR_TRY(has_same_content(context, *first, run))) return first;
    return fail(ErrorKind::conflict,
                fmt("the idempotency key {} was used by run {}, for other content",
                    in_quotes(*run.idempotency_key), first->id),
                "Use a new key for new content.");
  }
  auto earlier = WEIR_TRY(runs.with_fingerprint(run.pipeline, run.fingerprint));
  earlier.resize(std::min<size_t>(earlier.size(), 1));
  // Only an append can double rows; any other mode has to take effect, whatever came between.
  std::erase_if(earlier, [&](const Run& last) {
    return !last.unreported || last.mode != run.mode || run.mode != spelling(WriteMode::append);
  });
  if (earlier.empty() || WEIR_TRY(runs.has_overwrite_since(earlier.front()))) return std::nullopt;
  return first_standing(context, earlier, destination);
}

void warn_of_move(const Context& context, Run& first) {
  DefinitionStore definitions(context.database);
  const auto then = definitions.get_version(first.pipeline, first.definition_version);
  const auto now = definitions.get(first.pipeline);
  if (!then || !now || place_of(*then) == place_of(*now)) return;
  first.status = RunStatus::warning;
  first.add(Level::warning,
            fmt("these rows landed in {}, and the pipeline now writes to {}. Nothing was loaded "
                "there: if it lacks them, load them under a new key.",
                place_of(*then), place_of(*now)));
}

}  // namespace weir::pipeline
