#include "pipeline/recording.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "pipeline/definition_store.h"
#include "pipeline/repeats/landing_store.h"
#include "pipeline/run_store.h"

namespace weir::pipeline {
namespace {

/// The definition with what a run learned. If it was saved again meanwhile, only columns are added.
std::optional<Definition> with_learning(const std::optional<Definition>& current,
                                        const Definition& learned) {
  if (!current) return learned;
  Definition next = *current;
  if (current->version == learned.version) {
    next.source = learned.source;
  } else {
    for (const Column& field : learned.source.fields) {
      if (find_column(next.source.fields, field.name) ||
          !std::ranges::contains(learned.source.inferred, field.name))
        continue;
      next.source.fields.push_back(field);
      next.source.inferred.push_back(field.name);
    }
  }
  return next.source == current->source ? std::nullopt : std::optional(std::move(next));
}

}  // namespace

Status record_run(const Context& context, state::Lease& lease, const Run& run) {
  return lease.fenced([&] { return RunStore(context.database).save(run); });
}

Status record_landing(const Context& context, state::Lease& lease, Run& run,
                      const Definition& learned) {
  run.succeed();
  return lease.fenced([&]() -> Status {
    const std::string note =
        fmt("{} run {}", learned.version == 0 ? "created by" : "columns learned in", run.id);
    WEIR_TRY(DefinitionStore(context.database)
                 .revise(run.pipeline, context.actor.label, note,
                         [&](const std::optional<Definition>& current) {
                           return Result<std::optional<Definition>>(
                               with_learning(current, learned));
                         }));
    RunStore runs(context.database);
    WEIR_TRY(runs.save(run));
    return runs.remove_intent(run.id);
  });
}

Status record_found_pipeline(const Context& context, state::Lease& lease,
                             const Definition& definition) {
  return lease.fenced([&]() -> Status {
    WEIR_TRY(DefinitionStore(context.database)
                 .revise(definition.name, context.actor.label, "found again by its table",
                         [&](const std::optional<Definition>& current) {
                           return Result<std::optional<Definition>>(
                               current ? std::nullopt : std::optional(definition));
                         }));
    return {};
  });
}

Status record_failure(const Context& context, state::Lease& lease, Run& run, const Error& error,
                      bool keep_intent) {
  if (!run.error || run.error->message != error.message) run.add(Level::error, error.describe());
  if (run.status == RunStatus::processing) run.finished_ms = now_ms();
  run.status = RunStatus::error;
  run.error = error;
  return lease.fenced([&]() -> Status {
    RunStore runs(context.database);
    WEIR_TRY(runs.save(run));
    if (keep_intent) return {};
    WEIR_TRY(LandingStore(context.database, run.pipeline).remove(run.id));
    return runs.remove_intent(run.id);
  });
}

}  // namespace weir::pipeline
