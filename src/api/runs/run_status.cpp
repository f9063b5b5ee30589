#include "api/runs/run_status.h"

#include <algorithm>
#include <set>

#include "api/loading/run_replies.h"
#include "pipeline/definition_store.h"
#include "pipeline/run_store.h"
#include "queue/upload_runs.h"

namespace weir::api {
namespace {

using pipeline::RunStatus;

/// Several jobs together have the status that ranks highest.
int rank_of(RunStatus status) {
  return status == RunStatus::processing ? 4 : static_cast<int>(status);
}

/// For an upload that waits, its status is `processing`.
LoadResult saved_result(const queue::Upload& upload) {
  return read_json<LoadResult>(parse_json(upload.result.value_or("{}")).value_or(Json()));
}

/// The tokens of up to 1,000 uploads, in their order. Those that wait are chosen first, then those
/// that failed, and then the newest.
std::vector<std::string> tokens_to_show(const std::vector<queue::Upload>& uploads) {
  constexpr size_t most = 1000;
  std::vector<std::pair<int, size_t>> ranked;
  ranked.reserve(uploads.size());
  for (const queue::Upload& upload : uploads)
    ranked.emplace_back(rank_of(saved_result(upload).status), ranked.size());
  std::ranges::sort(ranked, std::greater());
  ranked.resize(std::min(ranked.size(), most));
  std::ranges::sort(ranked, {}, &std::pair<int, size_t>::second);
  return each_of(ranked, [&](const auto& entry) { return uploads[entry.second].token; });
}

}  // namespace

Result<Job> find_job(const Call& call, const std::string& id, std::string_view capability) {
  state::Database& database = call.context.database;
  std::optional<queue::Upload> upload = WEIR_TRY(queue::UploadStore(database).find(id));
  pipeline::Run run =
      WEIR_TRY(upload ? queue::run_of(database, *upload) : pipeline::RunStore(database).get(id));
  WEIR_TRY(call.require_for_pipeline(capability, run.pipeline));
  return Job{std::move(run), std::move(upload)};
}

RunDetails job_details(const Job& job) {
  RunDetails details = run_details(job.run);
  if (!job.upload) return details;
  const LoadResult load = saved_result(*job.upload);
  details.columns = load.columns;
  details.reading = load.reading;
  details.created_pipeline = load.created_pipeline;
  details.repeated = load.repeated;
  details.queued = job.upload->run_id.empty();
  const auto add_tokens = [&](auto& part) {
    part.pipeline_token = job.upload->token;
    part.publisher_token = job.upload->publisher;
  };
  add_tokens(details);
  add_tokens(details.rollup.jobs.front());
  std::ranges::for_each(details.events, add_tokens);
  return details;
}

Result<PublisherStatus> publisher_status(const Call& call, const std::string& publisher) {
  const auto uploads = WEIR_TRY(queue::UploadStore(call.context.database).of_publisher(publisher));
  std::vector<std::string> ids = tokens_to_show(uploads);
  PublisherStatus all{.rollup = {.status = RunStatus::success},
                      .truncated = ids.size() < uploads.size()};
  if (ids.empty()) ids.push_back(publisher);  // A tap's run is its own publisher.
  auto& jobs = all.rollup.jobs;
  for (const std::string& id : ids) {
    const Result<Job> job = find_job(call, id, "job:read");
    // Others may use the same token for pipelines of their own.
    if (!job && job.error().kind == ErrorKind::denied && (!jobs.empty() || id != ids.back()))
      continue;
    if (!job) return fail(job.error());
    const RunDetails details = job_details(*job);
    jobs.append_range(details.rollup.jobs);
    all.events.append_range(details.events);
    all.rollup.status = std::ranges::max(all.rollup.status, details.status, {}, rank_of);
  }
  all.rollup.all_done = all.rollup.status != RunStatus::processing;
  return all;
}

Result<std::vector<RunSummary>> recent_jobs(const Call& call) {
  state::Database& database = call.context.database;
  const auto name = call.input["pipeline"].maybe_text();
  if (name) WEIR_TRY(call.require_for_pipeline("job:read", *name));
  const int64_t most = call.caller.remote ? 1000 : INT32_MAX;
  const int64_t limit = std::min(call.input["limit"].integer_or(100), most);
  const int64_t skipped =
      (std::clamp<int64_t>(call.input["page"].integer_or(1), 1, 1000) - 1) * limit;
  // A scoped key gets its share of the latest runs.
  const bool is_filtered = !name && !call.caller.grants.allows("job:read");
  std::set<std::string> in_scope;
  if (is_filtered) {
    for (const pipeline::Definition& definition :
         WEIR_TRY(pipeline::DefinitionStore(database).all())) {
      if (call.allows("job:read", definition)) in_scope.insert(definition.name);
    }
  }
  const int64_t wanted = is_filtered ? 10 * most : skipped + limit;
  // In this order, so that an upload whose run begins meanwhile is seen as one or the other.
  const std::vector<queue::Upload> waiting = WEIR_TRY(queue::UploadStore(database).waiting(name));
  const std::vector<pipeline::Run> begun =
      WEIR_TRY(pipeline::RunStore(database).recent(name, wanted));
  std::vector<pipeline::Run> runs;
  for (const queue::Upload& upload : waiting) {
    pipeline::Run run = WEIR_TRY(queue::run_of(database, upload));
    const bool has_begun = std::ranges::contains(begun, run.id, &pipeline::Run::id) ||
                           (!upload.run_id.empty() && std::ssize(begun) == wanted &&
                            pipeline::RunStore(database).get(run.id));
    if (!has_begun) runs.push_back(std::move(run));
  }
  const auto queued = std::ssize(runs);
  runs.append_range(begun);
  // A pipeline whose first load failed has runs, and no definition.
  if (name && runs.empty()) WEIR_TRY(pipeline::DefinitionStore(database).get(*name));

  std::vector<RunSummary> page;
  for (int64_t i = 0, seen = 0; i < std::ssize(runs) && std::ssize(page) < limit; ++i) {
    if ((is_filtered && !in_scope.contains(runs[i].pipeline)) || seen++ < skipped) continue;
    page.push_back(run_summary(runs[i]));
    page.back().queued = i < queued;
  }
  return page;
}

}  // namespace weir::api
