#include "api/loading/load_operations.h"
#include "api/loading/run_replies.h"
#include "api/reply_text.h"
#include "api/runs/operations.h"
#include "api/runs/run_status.h"
#include "base/text.h"
#include "pipeline/recovery.h"
#include "pipeline/run_store.h"
#include "queue/cancel.h"
#include "queue/notifications.h"
#include "queue/schedule_marks.h"
#include "queue/staging.h"
#include "queue/upload_runs.h"
#include "queue/upload_store.h"

namespace weir::api {
namespace {

using Runs = std::variant<std::vector<RunSummary>, RunDetails>;

std::string runs_text(const Runs& runs) {
  const auto* one = std::get_if<RunDetails>(&runs);
  return one != nullptr ? one->text() : run_list_text(std::get<0>(runs));
}

Result<Runs> runs(const Call& call) {
  pipeline::settle_abandoned_runs(call.context);
  if (!call.input["pipelineToken"].present()) return recent_jobs(call);
  return job_details(WEIR_TRY(find_job(call, call.input["pipelineToken"].text(), "job:read")));
}

Result<PublisherStatus> runs_of_publisher(const Call& call) {
  pipeline::settle_abandoned_runs(call.context);
  return publisher_status(call, call.input["publisherToken"].text());
}

using DatrisStatus =
    std::variant<std::vector<RunSummary>, std::vector<RunEvent>, RunDetails, PublisherStatus>;

/// By a token, and without `withRollup`, Datris answers with the events alone.
Result<DatrisStatus> status(const Call& call) {
  const auto shown = [&](auto found) -> DatrisStatus {
    if constexpr (requires { found.events; }) {
      if (!call.input["withRollup"].boolean_or(false)) return std::move(found.events);
    }
    return found;
  };
  if (call.input["publisherToken"].present()) return shown(WEIR_TRY(runs_of_publisher(call)));
  return std::visit(shown, WEIR_TRY(runs(call)));
}

struct CancelledRun {
  std::string run_id, pipeline;
  enum class State { cancelled, cancelling } status{};
  WEIR_RECORD("", run_id, pipeline, one_of(status, "cancelled|cancelling"));

  std::string text() const {
    if (status == State::cancelled) return fmt("Cancelled run {} before it started.\n", run_id);
    return fmt("Asked run {} to stop. See what became of it with: {} runs {}\n", run_id,
               own_command(), run_id);
  }
};

Result<RunDetails> resolve(const Call& call) {
  const Job job = WEIR_TRY(find_job(call, call.input["runId"].text(), "job:update"));
  const bool landed = call.input["landed"].boolean_or(false);
  if (landed == call.input["failed"].boolean_or(false))
    return fail(ErrorKind::usage, "say either --landed or --failed");
  return run_details(WEIR_TRY(pipeline::resolve_run(call.context, job.run.id, landed)));
}

/// Ends an upload that no worker has started.
Result<bool> withdraw(const pipeline::Context& context, queue::Upload upload) {
  const pipeline::Run run =
      queue::failed_run(upload, {ErrorKind::cancelled, "the upload was cancelled before it ran"});
  set_result(upload, load_result(run));
  bool withdrawn = false;
  WEIR_TRY(context.database.transaction([&]() -> Status {
    withdrawn = WEIR_TRY(queue::UploadStore(context.database).withdraw(upload));
    return withdrawn ? pipeline::RunStore(context.database).save(run) : Status();
  }));
  if (withdrawn) queue::remove_staged(context, upload);
  return withdrawn;
}

Result<CancelledRun> cancel(const Call& call) {
  pipeline::settle_abandoned_runs(call.context);
  const Job job = WEIR_TRY(find_job(call, call.input["runId"].text(), "job:kill"));
  if (job.run.status != pipeline::RunStatus::processing) {
    return fail(ErrorKind::conflict,
                fmt("run {} has ended already, with {}", job.run.id, to_string(job.run.status)),
                "To take it back, use `weir runs undo`.");
  }
  const bool withdrawn = job.upload && WEIR_TRY(withdraw(call.context, *job.upload));
  if (!withdrawn)
    WEIR_TRY(
        queue::request_cancel(call.context.database, job.upload ? job.upload->token : job.run.id));
  using enum CancelledRun::State;
  return CancelledRun{job.run.id, job.run.pipeline, withdrawn ? cancelled : cancelling};
}

}  // namespace

std::vector<Operation> run_operations() {
  using enum ParameterKind;
  const Parameter publisher{"publisherToken", text, "",
                            "The token that a tap's run or a group of uploads was given"};
  const std::vector<Parameter> selection = {
      {.name = "pipelineToken",
       .spelling = "RUN_ID",
       .help = "A run's id or its first characters, or an upload's token",
       .aliases = {"runId"}},
      {.name = "pipeline",
       .spelling = "--pipeline NAME",
       .help = "Only this pipeline's runs",
       .aliases = {"pipelineName"}},
      {"limit", integer, "--limit N", "How many to list; 100 by default"},
      {"page", integer, "", "Which such page, from 1"}};
  std::vector<Parameter> as_datris = selection;
  as_datris.append_range(
      std::vector{publisher, Parameter{"withRollup", flag, "", "Add a summary to the events"}});
  const Parameter run{.name = "runId",
                      .spelling = "RUN_ID",
                      .help = "The run's id, or its upload's token",
                      .required = true,
                      .aliases = {"pipelineToken"}};
  return {{.command = "runs",
           .summary = "List recent runs, or show one with its events",
           .parameters = selection,
           .capability = "job:read",
           .route = "GET /api/v1/runs",
           .tool = "get_job_status",
           .handler = {runs, runs_text},
           .guidance = "Give the pipeline_token from upload_data to follow one load: its status is "
                       "processing, success, "
                       "warning or error, and an error comes with its fix. Without one it lists "
                       "runs, newest first.",
           .checks_scopes = true},
          {.summary = "Show the events of a run or a publisher's runs, or list a pipeline's",
           .parameters = as_datris,
           .capability = "job:read",
           .route = "GET /api/v1/pipeline/status",
           .handler = status,
           .checks_scopes = true},
          {.summary = "Show how all the loads of one publisher token stand",
           .parameters = {{publisher.name, text, "", publisher.help, true}},
           .capability = "job:read",
           .tool = "get_pipeline_status",
           .handler = runs_of_publisher,
           .guidance = "Use it after run_tap. They have ended once rollup.allDone is true.",
           .checks_scopes = true},
          {.command = "runs cancel",
           .summary = "Cancel a run, or an upload that waits for its turn",
           .details = "A run that has already sent its commit still lands. Its status tells which.",
           .parameters = {run},
           .effect = Effect::writes,
           .capability = "job:kill",
           .route = "POST /api/v1/job/kill",
           .tool = "kill_job",
           .handler = cancel,
           .guidance = "A cancelled run changes no rows. One that has already sent its commit "
                       "still lands, so check with get_job_status.",
           .audit = "pipeline/cancel",
           .checks_scopes = true},
          {.command = "runs resolve",
           .summary = "Say what became of a run whose outcome Weir cannot find out",
           .details = "Weir settles an interrupted run by itself wherever its destination can "
                      "tell. Use this only "
                      "when\nit asks you to, after looking at the table.",
           .parameters = {run,
                          {"landed", flag, "--landed", "Its rows are in the table"},
                          {"failed", flag, "--failed", "They are not, and never will be"}},
           .effect = Effect::writes,
           .capability = "job:update",
           .route = "POST /api/v1/pipeline/status/resolve",
           .tool = "resolve_run",
           .handler = resolve,
           .guidance = "Use it only when an error asks for it, after querying the table: a wrong "
                       "answer loses or doubles rows.",
           .audit = "pipeline/resolve",
           .checks_scopes = true}};
}

Feature queue_feature() {
  Feature feature{
      upload_operations(),
      {queue::upload_migrations(), queue::notification_migrations(), queue::schedule_migrations()}};
  feature.operations.append_range(run_operations());
  return feature;
}

}  // namespace weir::api
