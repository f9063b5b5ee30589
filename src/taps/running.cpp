#include "taps/running.h"

#include <algorithm>

#include "base/best_effort.h"
#include "base/clock.h"
#include "base/ids.h"
#include "base/wording.h"
#include "formats/header_names.h"
#include "pipeline/definition_store.h"
#include "pipeline/input/load_input.h"
#include "pipeline/run_store.h"
#include "taps/endpoint.h"
#include "taps/fetch/masking.h"
#include "taps/rewinding.h"
#include "taps/settling.h"
#include "taps/tap_store.h"

namespace weir::taps {
namespace {

/// What a run and a test share: one fetch, with its secret kept out of all that is reported.
class Attempt {
 public:
  Attempt(const pipeline::Context& context, Tap tap) : context_(context), tap_(std::move(tap)) {
    report_.run = {.id = random_uuid(),
                   .tap = tap_.name,
                   .version = tap_.version,
                   .script_sha = tap_.script_sha,
                   .source = source_of(tap_),
                   .pipeline = tap_.target_pipeline,
                   .started_by = context.actor.label,
                   .started_ms = now_ms()};
  }

  Result<TapReport> run(const TextMap& params, state::Lease& lease) {
    TapHistory history(context_.database, tap_.name);
    const auto save = [&] { return lease.fenced([&] { return history.save(report_.run); }); };
    const bool has_open_attempt = !WEIR_TRY(history.open_runs()).empty();
    Status done = take_up_cursor(lease);
    WEIR_TRY(save());
    const int64_t seconds =
        tap_.timeout_seconds.value_or(context_.settings.tap_run_timeout_seconds);
    if (done) done = fetch_rows(params, seconds, std::nullopt);
    bool moves_cursor = !tap_.target_pipeline.empty();
    if (done && (!moves_cursor || has_open_attempt)) {
      done = look_at_rows();
      // Finding nothing must not end a batch that an earlier attempt may still land.
      moves_cursor = moves_cursor && report_.run.records > 0;
    }
    if (done && moves_cursor && has_rows())
      done = save().and_then([&] { return load(); });  // The next cursor is saved first.
    end(done);
    report_.run.is_open = !done;
    Status recorded = done && moves_cursor ? commit_run(context_, lease, report_.run) : save();
    if (recorded) recorded = settle_tap(context_, lease, tap_.name);
    if (!recorded) {
      report_.warnings.push_back(
          fmt("the outcome could not be recorded yet ({}). The next run will.",
              recorded.error().message));
    }
    best_effort("pruning a tap's runs", history.prune());
    return std::move(report_);
  }

  TapReport test(const RunRequest& request) {
    const int64_t longest = context_.settings.tap_test_timeout_seconds;
    const int64_t seconds = std::min(tap_.timeout_seconds.value_or(longest), longest);
    const Status done = current_cursor(context_, tap_)
                            .and_then([&](Cursor cursor) {
                              cursor_ = std::move(cursor);
                              return fetch_rows(request.params, seconds, request.test_limit);
                            })
                            .and_then([&] { return look_at_rows(); });
    if (done && report_.run.records > 0 && !tap_.target_pipeline.empty()) {
      const auto tried = check_target().and_then(
          [&] { return pipeline::load(context_, load_request(/*dry_run=*/true)); });
      if (const auto error = tried ? tried->run.error : tried.error())
        report_.warnings.push_back("a run would fail to load these rows: " + error->describe());
    }
    end(done);
    return std::move(report_);
  }

 private:
  bool has_rows() const { return report_.data_type.has_value(); }

  Status take_up_cursor(state::Lease& lease) {
    cursor_ = WEIR_TRY(current_cursor(context_, tap_));
    if (cursor_.batch.empty()) cursor_ = WEIR_TRY(save_cursor(context_, lease, tap_.name, cursor_));
    report_.run.batch = cursor_.batch;
    return {};
  }

  /// The tap does not hold its pipeline's lease while it fetches.
  Status check_no_rollback() const {
    if (WEIR_TRY(standing_checkpoint(context_, tap_)).load_id == cursor_.load_id) return {};
    return fail(ErrorKind::conflict,
                fmt("pipeline {} was rolled back or reset while the tap fetched, so nothing was "
                    "loaded",
                    tap_.target_pipeline),
                "The next run goes on from the rows that the table has now.");
  }

  Status fetch_rows(TextMap params, int64_t seconds, std::optional<int64_t> test_limit) {
    params.insert(tap_.params.begin(), tap_.params.end());
    if (!tap_.secret.empty()) secret_ = WEIR_TRY(context_.secrets().get(tap_.secret));
    scratch_ = WEIR_TRY(Scratch::create(context_.settings.temporary_folder));
    Fetched fetched;
    const Status done = fetch({.tap = tap_,
                               .settings = context_.settings,
                               .secret = secret_,
                               .params = std::move(params),
                               .cursor = cursor_.value,
                               .test_limit = test_limit,
                               .time_limit_ms = seconds * 1000,
                               .scratch = *scratch_,
                               .cancellation = context_.cancellation},
                              fetched);
    report_.run.logs = std::move(fetched.logs);
    report_.run.next_cursor = fetched.cursor.empty() ? cursor_.value : fetched.cursor;
    report_.data_type = fetched.data_type;
    path_ = std::move(fetched.path);
    return done.and_then([&] { return check_lone_header(fetched.lone_header); });
  }

  /// The cursor moves past a header, so a row must not pass for one.
  Status check_lone_header(const std::vector<std::string>& names) const {
    if (names.empty() || has_rows()) return {};
    const auto target =
        WEIR_TRY(pipeline::DefinitionStore(context_.database).find(tap_.target_pipeline));
    const auto is_column = [&](const std::string& name) {
      return formats::match_column(target->source.fields, name).has_value();
    };
    if (!target || target->source.fields.empty() || std::ranges::any_of(names, is_column))
      return {};
    return fail(ErrorKind::bad_data,
                fmt("{} gave one list, which is not the pipeline's header", source_name()),
                "Have it give the header before its rows, every time.");
  }

  Status look_at_rows() {
    if (!has_rows()) return {};
    report_.preview = WEIR_TRY(preview_file(context_, path_, source_name()));
    report_.run.records = report_.preview.count;
    for (auto& row : report_.preview.rows) {
      for (auto& value : row) {
        if (value) value = masked(*value, secret_);
      }
    }
    return {};
  }

  std::string source_name() const { return "tap " + tap_.name; }

  pipeline::LoadRequest load_request(bool dry_run = false) const {
    const TapRun& run = report_.run;
    const std::string url =
        Endpoint::parse(tap_.endpoint_url).transform(&Endpoint::public_url).value_or("");
    return {
        .files = {path_},
        .pipeline = tap_.target_pipeline,
        .dry_run = dry_run,
        .names = {source_name()},
        .run_id = run.id,
        .tap = {{tap_.name, tap_.description, run.source, run.script_sha, url, run.started_ms}}};
  }

  Status check_target() const {
    const auto target =
        WEIR_TRY(pipeline::DefinitionStore(context_.database).find(tap_.target_pipeline));
    if (target && target->mode() == pipeline::WriteMode::ignore) {
      return fail(
          ErrorKind::invalid,
          fmt("pipeline {} has the mode ignore, which would drop the tap's rows once it has any",
              target->name),
          "Give it the writeMode append, overwrite or merge.");
    }
    return {};
  }

  Status load() {
    WEIR_TRY(check_target());
    pipeline::LoadRequest request = load_request();
    request.idempotency_key = cursor_.batch;
    request.may_start = [this] { return check_no_rollback(); };
    Result<pipeline::LoadReport> outcome = pipeline::load(context_, request);
    if (!outcome || outcome->repeated || !outcome->run.succeeded()) WEIR_TRY(check_not_overtaken());
    const pipeline::LoadReport loaded = WEIR_TRY(std::move(outcome));
    report_.load = loaded.run;
    report_.created_pipeline = loaded.created_pipeline;
    report_.preview.columns = loaded.columns;
    report_.warnings = loaded.run.texts(pipeline::Level::warning);
    if (!loaded.run.succeeded()) return fail(loaded.run.error.value_or(Error{}));
    report_.run.records = loaded.run.written.rows;
    if (loaded.run.counts.read == 0) {
      std::erase(report_.warnings, pipeline::no_rows_warning(loaded.run));
      report_.load.reset();
    }
    return {};
  }

  Status check_not_overtaken() const {
    const auto landed = WEIR_TRY(
        pipeline::RunStore(context_.database).with_key(tap_.target_pipeline, cursor_.batch));
    if (landed.empty()) return {};
    if (!WEIR_TRY(TapHistory::find_run(context_.database, landed.front().id))) {
      return fail(ErrorKind::conflict,
                  fmt("run {} has landed this batch, and the tap has no record of it, as after a "
                      "restore from an older backup",
                      landed.front().id),
                  fmt("Nothing was doubled. See how far the table's rows go, and say so with `weir "
                      "tap set-cursor {}`.",
                      shell_word(tap_.name)));
    }
    return fail(ErrorKind::conflict,
                fmt("run {} has landed this batch in the meantime", landed.front().id),
                "Nothing was doubled. The next run goes on from there.");
  }

  void end(const Status& done) {
    TapRun& run = report_.run;
    run.finished_ms = now_ms();
    run.status = run.records > 0 || report_.load ? TapStatus::success : TapStatus::no_records;
    for (std::string& warning : report_.warnings) warning = masked(warning, secret_);
    if (done) return;
    report_.error = done.error();
    report_.error->message = masked(done.error().message, secret_);
    run.status = TapStatus::failure;
    run.records = 0;
    run.error = report_.error->describe();
  }

  const pipeline::Context& context_;
  Tap tap_;
  Cursor cursor_;
  TextMap secret_;
  std::unique_ptr<Scratch> scratch_;
  std::string path_;
  TapReport report_;
};

/// A script that was edited on disk becomes a version, so that every run's can be looked up.
Result<Tap> tap_to_run(const pipeline::Context& context, const std::string& name) {
  TapStore store(context.database);
  return store.revise(name, context.actor.label, "its script changed on disk",
                      [&](const std::optional<Tap>& current) -> Result<Tap> {
                        Tap tap =
                            with_current_script(current ? *current : WEIR_TRY(store.get(name)));
                        WEIR_TRY(validate(tap));
                        return tap;
                      });
}

}  // namespace

Result<TapReport> run_tap(const pipeline::Context& context, const RunRequest& request) {
  WEIR_TRY(validate_params(request.params));
  const Tap saved = WEIR_TRY(TapStore(context.database).get(request.tap));
  const auto lease = WEIR_TRY(try_tap_lease(context, saved.name));
  if (!lease) {
    return TapReport{
        .run = {.tap = saved.name, .pipeline = saved.target_pipeline},
        .warnings = {fmt("the tap {} is running already, so this run was skipped", saved.name)},
        .was_skipped = true};
  }
  WEIR_TRY(await_open_loads(context, saved.name));
  WEIR_TRY(settle_tap(context, *lease, saved.name));
  return Attempt(context, WEIR_TRY(tap_to_run(context, saved.name))).run(request.params, *lease);
}

Result<TapReport> test_tap(const pipeline::Context& context, const RunRequest& request) {
  WEIR_TRY(validate_params(request.params));
  const Tap tap = with_current_script(WEIR_TRY(TapStore(context.database).get(request.tap)));
  settle_idle_tap(context, tap.name);
  return Attempt(context, tap).test(request);
}

}  // namespace weir::taps
