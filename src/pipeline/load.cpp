#include "pipeline/load.h"

#include <algorithm>

#include "base/assert.h"
#include "base/best_effort.h"
#include "base/clock.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/wording.h"
#include "pipeline/column_change_log.h"
#include "pipeline/definition_json.h"
#include "pipeline/definition_store.h"
#include "pipeline/input/file_source.h"
#include "pipeline/lineage/run_events.h"
#include "pipeline/recording.h"
#include "pipeline/recovery.h"
#include "pipeline/repeats/loaded_files.h"
#include "pipeline/repeats/repeated_runs.h"
#include "pipeline/target.h"
#include "pipeline/validate.h"

namespace weir::pipeline {
namespace {

using Verdict = Settlement::Verdict;

/// A write starts again after a wrong guess, or when another writer changed what it had read.
constexpr int most_writes = 8;

Result<LoadDefinitions> definitions_for(const Context& context, const LoadRequest& request) {
  const auto stored = WEIR_TRY(DefinitionStore(context.database).find(request.pipeline));
  if (!stored && !request.may_create)
    return fail(DefinitionStore(context.database).get(request.pipeline).error_or(Error{}));
  if (!stored) WEIR_TRY(DefinitionStore(context.database).check_no_failed_apply(request.pipeline));
  Definition effective = WEIR_TRY(
      with_options(stored.value_or(default_definition(request.pipeline)), request.options));
  // Keys and partitions are checked against the columns once the files' own are known.
  Definition without_columns = effective;
  without_columns.source.fields.clear();
  WEIR_TRY(validate(without_columns));
  if (request.options.allow_empty && effective.mode() != WriteMode::overwrite) {
    return fail(ErrorKind::usage, "--allow-empty applies only to an overwrite",
                "Pass --mode overwrite too, or leave it out.");
  }
  return LoadDefinitions{stored.value_or(effective), effective};
}

/// The life of one run: identify it, check for a repeat, plan, write, and record the outcome. A dry
/// run has no lease, and stops after the plan.
class Driver final : public Journal {
 public:
  Driver(const RunScope& scope, Source& source, state::Lease* lease)
      : scope_(scope),
        context_(scope.context),
        definition_(scope.definitions.effective),
        source_(source),
        lease_(lease),
        runs_(context_.database) {
    WEIR_ASSERT((lease == nullptr) == scope.request.dry_run);
  }

  Result<LoadReport> run() {
    WEIR_TRY(identify());
    if (auto first = WEIR_TRY(check_for_repeat())) return repeat_of(*std::move(first));
    if (lease_ == nullptr) {
      WEIR_TRY(rehearse().transform_error(
          [&](Error error) { return source_.explain(std::move(error)); }));
      return report_;
    }
    WEIR_TRY(record_run(context_, *lease_, run_));
    context_.observer.run_started(run_.id);
    announce();
    const Result<bool> wrote = write_until_settled();
    source_.count_into(report_);
    WEIR_TRY(wrote ? succeed(*wrote) : end_in_failure(wrote.error()));
    if (announce()) {
      if (run_.succeeded()) run_.status = RunStatus::warning;
      best_effort("saving a run's warnings", record_run(context_, *lease_, run_));
    }
    if (superseded_by_) return repeat_of(*std::move(superseded_by_));
    return report_;
  }

  const RunFacts& facts() const override { return facts_; }
  Scratch& scratch() override { return scope_.scratch; }
  void note(std::string text) override { attempt_.add(Level::info, std::move(text)); }
  void warn(std::string text) override { attempt_.add(Level::warning, std::move(text)); }
  bool has_warnings() const override {
    return !attempt_.texts(Level::warning).empty() || !run_.texts(Level::warning).empty();
  }

  Status save_intent(const std::string& detail) override {
    source_.count_into(report_);
    WEIR_TRY(lease_->fenced([&]() -> Status {
      if (!intent_) WEIR_TRY(source_.save_cursor(run_));
      WEIR_TRY(runs_.save(run_));
      return runs_.save_intent({run_.id, run_.pipeline, serialize(source_.learned()), detail});
    }));
    intent_ = detail;
    return {};
  }

  Status check_earlier_runs() override {
    WEIR_TRY(settle_runs(context_, *lease_, run_.pipeline, run_.id));
    superseded_by_ = WEIR_TRY(find_repeated(context_, run_, *destination_));
    if (superseded_by_) {
      return fail(ErrorKind::superseded,
                  fmt("run {} landed the same input in the meantime", superseded_by_->id));
    }
    if (WEIR_TRY(latest_landing()) <= planned_after_) return {};
    return fail(ErrorKind::conflict,
                "an earlier run landed in the meantime, and may have loaded some of these files",
                "Load them again.");
  }

 private:
  Status identify() {
    WEIR_TRY(source_.open(scope_));
    const SourceIdentity identity = source_.identity();
    const Definition& saved = scope_.definitions.saved;
    run_ = {.id = scope_.request.run_id.value_or(random_uuid()),
            .pipeline = saved.name,
            .definition_version = saved.version,
            .mode = spelling(definition_.mode()),
            .source = listed(identity.names()),
            .fingerprint = identity.fingerprint + part_suffix(definition_.source.reading) +
                           folder_values_suffix(identity.names()),
            .idempotency_key = scope_.request.idempotency_key,
            .started_ms = now_ms()};
    if (identity.edit) {
      run_.mode = identity.edit->mode;
      run_.source = identity.edit->description;
      run_.undoes = identity.edit->undoes;
    }
    destination_ = WEIR_TRY(open_destination(context_, definition_));
    return {};
  }

  /// The earlier run that this one would only repeat. The table may know of one that the state
  /// does not.
  Result<std::optional<Run>> check_for_repeat() {
    std::optional<std::string> missed;
    if (lease_ != nullptr) missed = WEIR_TRY(record_missed_runs(context_, *lease_, *destination_));
    if (missed) run_.add(Level::warning, *missed);
    auto first = WEIR_TRY(find_repeated(context_, run_, *destination_));
    if (first && missed)
      WEIR_TRY(record_found_pipeline(context_, *lease_, scope_.definitions.saved));
    return first;
  }

  /// From here on, `first` counts as reported.
  Result<LoadReport> repeat_of(Run first) {
    if (lease_ == nullptr) {
      report_.steps = {fmt("do nothing, because run {} already made this load", first.id)};
      run_.succeed();
      return report_;
    }
    if (std::exchange(first.unreported, false)) WEIR_TRY(record_run(context_, *lease_, first));
    warn_of_move(context_, first);
    return LoadReport{.run = std::move(first), .repeated = true};
  }

  /// Returns whether there is anything to write.
  Result<bool> plan() {
    run_.counts = {};
    run_.reject_file.clear();
    planned_after_ = WEIR_TRY(latest_landing());
    const std::optional<Columns> table = WEIR_TRY(destination_->existing_columns());
    had_table_ = table.has_value();
    Result<bool> has_rows = source_.plan(*destination_, table, run_);
    if (source_.identity().edit) return has_rows;
    run_.source = listed(source_.identity().names());
    if (has_rows.value_or(false) && table) WEIR_TRY(check_periods(*table));
    return has_rows;
  }

  /// Rows without periods and versions with them must not meet in one table.
  Status check_periods(const Columns& table) const {
    const std::string from =
        period_columns({.mode = WriteMode::history}, {}, context_.settings.marker).front().name;
    const bool keeps_versions = definition_.mode() == WriteMode::history;
    if (table.empty() || find_column(table, from).has_value() == keeps_versions ||
        (!keeps_versions && find_column(source_.learned().written_fields(), from)))
      return {};
    return fail(ErrorKind::invalid,
                fmt("the table of {} {}, so it cannot be written in the mode {}", run_.pipeline,
                    keeps_versions ? "has rows without periods" : "is a history", run_.mode),
                keeps_versions ? "Keep the history in a new pipeline, or reset this one."
                               : "Use the mode history, or reset the pipeline.");
  }

  /// The version is the one that the definition has once the rows have landed.
  const RunFacts& settle_facts() {
    const Definition& saved = scope_.definitions.saved;
    const bool learns = saved.version == 0 || source_.learned().source != saved.source;
    run_.definition_version = saved.version + (learns ? 1 : 0);
    return facts_ = facts_of(run_, source_.identity());
  }

  Status rehearse() {
    const bool has_rows = WEIR_TRY(plan());
    std::vector<std::string>& steps = report_.steps;
    if (run_.skipped_files > 0)
      steps.push_back(fmt("skip {}, not to double any rows", count_of(run_.skipped_files, "file")));
    if (has_rows) {
      if (scope_.definitions.saved.version == 0)
        steps.push_back(fmt("create the pipeline {}", run_.pipeline));
      steps.append_range(WEIR_TRY(source_.rehearse(*destination_, settle_facts(), run_)));
      settle_facts();  // Reading every row may have changed a guess.
    }
    source_.count_into(report_);
    source_.conclude(*destination_, run_);
    run_.succeed();
    return {};
  }

  /// Returns whether there was anything to write.
  Result<bool> write_until_settled() {
    for (int attempt = 1;; ++attempt) {
      const bool must_plan = attempt == 1 || WEIR_TRY(latest_landing()) > planned_after_;
      if (must_plan && !WEIR_TRY(plan())) return false;
      attempt_ = {};
      settle_facts();
      const Result<Written> written = source_.write(*destination_, *this);
      if (const auto landed = written ? std::optional(*written) : settle_own_intent()) {
        run_.written = *landed;
        return true;
      }
      if (intent_ || attempt == most_writes || !WEIR_TRY(source_.can_retry(written.error()))) {
        keep_attempts_events();
        return fail(written.error());
      }
      destination_ = WEIR_TRY(open_destination(context_, definition_));
    }
  }

  /// Cleans up after a failed write, just as recovery would after a crash.
  std::optional<Written> settle_own_intent() {
    if (!intent_) return std::nullopt;
    const bool has_lease = lease_->fenced([] { return Status(); }).has_value();
    // A save that reported failure may have been applied, and recovery would go by the saved one.
    const auto saved = runs_.intents(run_.pipeline);
    if (!saved) return std::nullopt;
    const auto own = std::ranges::find(*saved, run_.id, &Intent::run_id);
    if (own != saved->end()) intent_ = own->detail;
    // Whoever took over and gave this run up could not see the files that it has written since.
    if (!has_lease && (own != saved->end() || !was_given_up())) return std::nullopt;
    const Settings impatient = without_waiting(context_.settings, 5);
    const Context cleanup = context_.with(impatient, Cancellation::never());
    const auto settlement =
        open_destination(cleanup, definition_).and_then([&](const auto& destination) {
          return destination->settle(*intent_);
        });
    if (settlement && settlement->verdict == Verdict::landed) return settlement->written;
    if (settlement && settlement->verdict == Verdict::not_landed &&
        lease_->fenced([&] { return runs_.remove_intent(run_.id); })) {
      intent_.reset();
    }
    return std::nullopt;
  }

  bool was_given_up() {
    const Result<Run> recorded = runs_.get(run_.id);
    return recorded && recorded->status == RunStatus::error;
  }

  Status succeed(bool wrote) {
    source_.conclude(*destination_, run_);
    if (!wrote) {
      run_.succeed();
      return record_run(context_, *lease_, run_);
    }
    report_.created_pipeline = scope_.definitions.saved.version == 0;
    keep_attempts_events();
    if (const Status saved = record_landing(context_, *lease_, run_, source_.learned()); !saved) {
      run_.add(
          Level::warning,
          fmt("the rows landed, but that could not be recorded yet ({}). The next command will.",
              saved.error().message));
      run_.succeed();
      return {};
    }
    best_effort("saving a run's partitions",
                record_partitions(context_, *lease_, run_, definition_, *destination_, had_table_));
    // The head has moved, so attempts of earlier runs that were still open are now lost.
    best_effort("settling earlier runs", settle_runs(context_, *lease_, run_.pipeline, run_.id));
    destination_->follow_up(run_.written, report_.columns, *this);
    if (attempt_.events.empty()) return {};
    keep_attempts_events();
    run_.succeed();
    best_effort("saving a run's notes", record_run(context_, *lease_, run_));
    return {};
  }

  Status end_in_failure(Error error) {
    if (error.kind == ErrorKind::outcome_unknown) {
      error.fix +=
          fmt("{}Nothing was deleted. It is safe to repeat this load: Weir first checks on run {}.",
              error.fix.empty() ? "" : " ", run_.id);
    } else if (error.kind == ErrorKind::cancelled && context_.cancellation.cancelled()) {
      error = {error.kind, "the load was cancelled, and the table is as it was"};
    } else if (!intent_ && !superseded_by_) {
      error = source_.explain(std::move(error));
    }
    Status saved = record_failure(context_, *lease_, run_, error, intent_.has_value());
    if (superseded_by_) return saved;
    best_effort("saving a run's failure", saved);  // The next command finds the run abandoned.
    return {};
  }

  /// Tells the lineage endpoint how the run stands. Returns whether that gave a warning.
  bool announce() {
    const auto warnings =
        report_run(context_, definition_, run_, report_.columns, source_.identity());
    for (const std::string& text : warnings) run_.add(Level::warning, text);
    return !warnings.empty();
  }

  void keep_attempts_events() { run_.events.append_range(std::exchange(attempt_.events, {})); }

  Result<int64_t> latest_landing() const {
    const auto latest =
        WEIR_TRY(LandingStore(context_.database, run_.pipeline).before(INT64_MAX, 1));
    return latest.empty() ? 0 : latest.front().position;
  }

  const RunScope& scope_;
  const Context& context_;
  const Definition& definition_;
  Source& source_;
  state::Lease* lease_;
  RunStore runs_;
  std::unique_ptr<Destination> destination_;
  LoadReport report_;
  Run& run_ = report_.run;
  Run attempt_;  // The current write's events, which are dropped if it starts again.
  RunFacts facts_;
  bool had_table_ = false;
  int64_t planned_after_ = 0;  // The latest landing when the plan was made.
  std::optional<std::string> intent_;
  std::optional<Run> superseded_by_;
};

Result<std::unique_ptr<Source>> source_for(const Context& context, const LoadRequest& request) {
  if (!request.via_warehouse) return make_file_source(WEIR_TRY(LoadInput::open(context, request)));
  const Definition definition = WEIR_TRY(definitions_for(context, request)).effective;
  if (auto source = definition.target->direct_source()) return source;
  return fail(ErrorKind::unsupported,
              fmt("--via warehouse cannot load into {}, which is not a Databricks pipeline",
                  definition.name),
              "Name one with --pipeline, or load without --via warehouse.");
}

}  // namespace

Result<LoadReport> load(const Context& context, const LoadRequest& request) {
  WEIR_TRY(validate_name(request.pipeline));
  // Before the lease, which a slow download or a pipe would hold up.
  return load(context, request, *WEIR_TRY(source_for(context, request)));
}

Result<LoadReport> load(const Context& context, const LoadRequest& request, Source& source) {
  std::unique_ptr<state::Lease> lease;
  if (!request.dry_run) {
    lease = WEIR_TRY(lease_pipeline(context, request.pipeline));
    // Opening the table checks again.
    best_effort("settling a change of columns", settle_column_change(context, request.pipeline));
    WEIR_TRY(settle_runs(context, *lease, request.pipeline));
    if (request.may_start) WEIR_TRY(request.may_start());
  }
  const LoadDefinitions definitions = WEIR_TRY(definitions_for(context, request));
  Settings settings = context.settings;
  if (request.options.allow_shrink || request.options.allow_empty) settings.fail_on_shrink = false;
  const Context for_run = context.with(settings, context.cancellation);
  const auto scratch = WEIR_TRY(Scratch::create(settings.temporary_folder));
  const RunScope scope{for_run, request, definitions, *scratch};
  return Driver(scope, source, lease.get()).run();
}

}  // namespace weir::pipeline
