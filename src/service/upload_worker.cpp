#include "service/upload_worker.h"

#include <algorithm>

#include "api/loading/load_operations.h"
#include "api/loading/run_replies.h"
#include "base/assert.h"
#include "base/clock.h"
#include "base/ids.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "base/unicode.h"
#include "pipeline/definition_store.h"
#include "pipeline/destination.h"
#include "pipeline/recovery.h"
#include "pipeline/run_store.h"
#include "pipeline/target.h"
#include "queue/cancel.h"
#include "queue/staging.h"
#include "queue/upload_runs.h"
#include "state/connection.h"

namespace weir::service {
namespace {

/// Past these, the upload itself is the likely cause, and would block its pipeline for ever.
constexpr int64_t most_attempts = 8;
constexpr int64_t most_attempts_of_unknown_outcome = 3;
constexpr int64_t outage_pause_ms = 2000;
constexpr int64_t longest_pause_ms = 60'000;
/// An outage of the destination is waited out for this many times as long as one call is retried.
/// It has an end because a mistyped address looks the same.
constexpr int64_t outage_factor = 60;

access::AuditEntry outcome_entry(const queue::Upload& upload, const pipeline::Run& run) {
  using access::Outcome;
  const std::vector<std::string> warnings = run.texts(pipeline::Level::warning);
  const Outcome landed = warnings.empty() ? Outcome::success : Outcome::warning;
  return {.actor = upload.actor,
          .category = "pipeline",
          .action = "load",
          .resource_type = "pipeline",
          .resource_name = upload.pipeline,
          .outcome = run.error ? Outcome::failure : landed,
          .duration_ms = run.finished_ms - run.started_ms,
          .message = run.error ? run.error->describe() : join(warnings, "; "),
          .details = {{"runId", run.id}, {"pipelineToken", upload.token}}};
}

class UploadAttempt {
 public:
  UploadAttempt(WorkList& work_list, state::Lease& lease, queue::Upload upload)
      : work_(work_list, upload.actor),
        context_(work_.context()),
        lease_(lease),
        upload_(std::move(upload)) {}

  Status run() {
    const std::string earlier_run = upload_.run_id;
    upload_.run_id = earlier_run.empty() ? upload_.token : random_uuid();
    ++upload_.attempts;
    bool started = false;
    WEIR_TRY(lease_.fenced([&]() -> Status {
      started = WEIR_TRY(uploads().start(upload_));
      return {};
    }));
    if (!started) return {};

    const int64_t outages = state::outages();
    const Result<api::LoadResult> reply = load();
    const std::optional<Error> failure = reply ? reply->failure : reply.error();
    const bool has_run = reply && !reply->run_id.empty();
    if (failure && failure->kind == ErrorKind::cancelled && work_.is_shutting_down()) {
      --upload_.attempts;
      return postpone(*failure, 0);
    }
    // The files could not be fetched. Another server may succeed, so the attempt does not count.
    if (store_failed_ && failure->kind != ErrorKind::cancelled) {
      --upload_.attempts;
      upload_.run_id = earlier_run;
      return postpone(*failure, outage_pause_ms);
    }
    if (failure && (state::outages() != outages || waits_out(*failure))) {
      --upload_.attempts;
      return postpone(*failure,
                      std::clamp(outage_length_ms() / 4, outage_pause_ms, longest_pause_ms));
    }
    if (failure && is_worth_repeating(*failure, reply) && upload_.attempts < most_attempts) {
      return postpone(*failure, int64_t{250} << upload_.attempts);
    }
    if (!has_run) {
      WEIR_ASSERT(failure);
      const pipeline::Run unsaved = queue::failed_run(upload_, *failure);
      api::set_result(upload_, api::load_result(unsaved));
      return finish(unsaved);
    }
    api::set_result(upload_, *reply);
    return finish(std::nullopt);
  }

 private:
  queue::UploadStore uploads() const { return queue::UploadStore(context_.database); }

  Result<api::LoadResult> load() {
    pipeline::LoadRequest request = WEIR_TRY(api::read_upload_request(upload_.options));
    request.idempotency_key = queue::key_of(upload_);
    if (upload_.attempts > most_attempts) {
      return outcome_without_loading(
          *request.idempotency_key,
          {ErrorKind::io,
           fmt("the server stopped {} times while it was loading this upload", most_attempts),
           "See its log for the cause, such as too little memory. Then send the file again."});
    }
    if (WEIR_TRY(queue::is_cancel_requested(context_.database, upload_.token)))
      return outcome_without_loading(
          *request.idempotency_key,
          {ErrorKind::cancelled, "the upload was cancelled while it waited"});
    const auto scratch = WEIR_TRY(Scratch::create(context_.settings.temporary_folder));
    auto files = queue::fetch_staged(context_, upload_, *scratch);
    if (!files && files.error().kind == ErrorKind::not_found) {
      return outcome_without_loading(
          *request.idempotency_key,
          {ErrorKind::not_found,
           "the upload's file is gone, as it is where the upload ended after the state was backed "
           "up",
           "Look at the table, and send the file again only if its rows are missing."});
    }
    store_failed_ = !files;
    if (!files) return fail(files.error());
    request.files = *files;
    for (const queue::GivenFile& file : upload_.files) request.names.push_back(file.name);
    request.run_id = upload_.run_id;
    request.may_create = upload_.may_create;
    const std::jthread watch =
        queue::watch_for_cancel(context_.database, upload_.token, work_.cancellation());
    return api::run_load(context_, request);
  }

  /// The run of an earlier attempt that did land, or else the error.
  Result<api::LoadResult> outcome_without_loading(const std::string& key,
                                                  const Error& otherwise) const {
    const auto definition =
        WEIR_TRY(pipeline::DefinitionStore(context_.database).find(upload_.pipeline));
    const auto lease = WEIR_TRY(pipeline::lease_pipeline(context_, upload_.pipeline));
    WEIR_TRY(pipeline::settle_runs(context_, *lease, upload_.pipeline));
    const auto destination = WEIR_TRY(pipeline::open_destination(
        context_, definition.value_or(pipeline::default_definition(upload_.pipeline))));
    WEIR_TRY(pipeline::record_missed_runs(context_, *lease, *destination));
    const auto runs =
        WEIR_TRY(pipeline::RunStore(context_.database).with_key(upload_.pipeline, key));
    if (!runs.empty()) return api::load_result(runs.front());
    return fail(otherwise);
  }

  int64_t outage_length_ms() const {
    return upload_.outage_ms == 0 ? 0 : now_ms() - upload_.outage_ms;
  }

  /// Whether the failure is an outage of the destination that has not lasted too long.
  bool waits_out(const Error& failure) {
    if (failure.kind != ErrorKind::unavailable) return false;
    if (upload_.outage_ms == 0) upload_.outage_ms = now_ms();
    return outage_length_ms() < outage_factor * context_.settings.retry_seconds * 1000;
  }

  /// Whether another attempt could succeed, because the upload did not cause the failure.
  bool is_worth_repeating(const Error& failure, const Result<api::LoadResult>& reply) const {
    if (failure.kind == ErrorKind::outcome_unknown)
      return upload_.attempts < most_attempts_of_unknown_outcome;
    if (!reply) return failure.kind == ErrorKind::unavailable;
    // A run that was taken over cannot record its own failure, so another end is saved for it.
    const auto recorded = pipeline::RunStore(context_.database).get(upload_.run_id);
    if (!recorded) return !reply->run_id.empty();
    return !recorded->error || recorded->finished_ms != reply->finished_ms;
  }

  Status postpone(const Error& reason, int64_t delay_ms) {
    log_event(
        "upload requeued",
        {{"token", upload_.token}, {"pipeline", upload_.pipeline}, {"reason", reason.message}});
    return lease_.fenced([&] { return uploads().postpone(upload_, delay_ms); });
  }

  Status finish(const std::optional<pipeline::Run>& unsaved) {
    WEIR_TRY(lease_.fenced([&]() -> Status {
      if (unsaved) WEIR_TRY(pipeline::RunStore(context_.database).save(*unsaved));
      if (!WEIR_TRY(uploads().finish(upload_))) return {};
      return access::record_audit(
          context_.database,
          outcome_entry(upload_, WEIR_TRY(queue::run_of(context_.database, upload_))));
    }));
    queue::remove_staged(context_, upload_);
    return {};
  }

  Work work_;
  pipeline::Context context_;
  state::Lease& lease_;
  queue::Upload upload_;
  bool store_failed_ = false;
};

}  // namespace

Result<bool> load_next_upload(WorkList& work_list) {
  queue::UploadStore uploads(work_list.install().database());
  for (const std::string& pipeline : WEIR_TRY(uploads.due_pipelines())) {
    const auto lease =
        WEIR_TRY(work_list.install().try_lease("uploads for " + unicode_lower(pipeline)));
    auto upload = lease != nullptr ? WEIR_TRY(uploads.head(pipeline)) : std::nullopt;
    if (!upload) continue;
    WEIR_TRY(UploadAttempt(work_list, *lease, *std::move(upload)).run());
    return true;
  }
  return false;
}

}  // namespace weir::service
