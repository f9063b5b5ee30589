#include "api/queue/run_status.h"

#include <algorithm>
#include <map>
#include <set>

#include <array>
#include "api/loading/run_json.h"
#include "api/queue/upload_runs.h"
#include "base/json.h"
#include "pipeline/definition_store.h"
#include "pipeline/run_store.h"

namespace weir::api {
namespace {

/// The tokens of the uploads that say most about them all, in their order: those that wait, those
/// that failed, and then the newest.
std::vector<std::string> telling_tokens(const std::vector<Upload>& uploads) {
  constexpr size_t most = 1000;
  std::vector<std::pair<int, size_t>> ranked;
  for (const Upload& upload : uploads) {
    const Json result = parse_json(upload.result.value_or("{}")).value_or(Json::object());
    const std::array<std::string_view, 3> rising = {"warning", "error", "processing"};
    const auto* found = std::ranges::find(rising, result.value("status", "processing"));
    ranked.emplace_back(found == rising.end() ? -1 : found - rising.begin(), ranked.size());
  }
  std::ranges::sort(ranked, std::greater());
  ranked.resize(std::min(ranked.size(), most));
  std::ranges::sort(ranked, {}, &std::pair<int, size_t>::second);
  std::vector<std::string> tokens;
  tokens.reserve(ranked.size());
  for (const auto& [rank, index] : ranked) tokens.push_back(uploads[index].token);
  return tokens;
}

/// The status of several jobs together: the first of these that any has.
std::string rolled_up(const Json& jobs) {
  for (const char* status : {"processing", "error", "warning"}) {
    if (std::ranges::any_of(jobs, [&](const Json& job) { return job["status"] == status; }))
      return status;
  }
  return "success";
}

}  // namespace

Result<Job> find_job(const Call& call, const std::string& id, std::string_view capability) {
  state::Database& database = call.context.database;
  std::optional<Upload> upload = WEIR_TRY(UploadStore(database).find(id));
  pipeline::Run run =
      WEIR_TRY(upload ? run_of(database, *upload) : pipeline::RunStore(database).get(id));
  WEIR_TRY(call.require_for_pipeline(capability, run.pipeline));
  return Job{std::move(run), std::move(upload)};
}

Json job_details(const Job& job) {
  Json details = run_details(job.run);
  if (!job.upload) return details;
  // The reply of the load also says which columns it wrote, and whether it created the pipeline.
  Json json = parse_json(job.upload->result.value_or("{}")).value_or(Json::object());
  for (const char* key : {"error", "fix"}) json.erase(key);
  json.update(details);
  if (job.upload->run_id.empty()) json["queued"] = true;
  const Json tokens = {{"pipelineToken", job.upload->token},
                       {"publisherToken", job.upload->publisher}};
  json.update(tokens);
  for (Json& event : json["events"]) event.update(tokens);
  json["rollup"]["jobs"][0].update(tokens);
  return json;
}

Result<Json> publisher_status(const Call& call, const std::string& publisher) {
  const auto uploads = WEIR_TRY(UploadStore(call.context.database).of_publisher(publisher));
  std::vector<std::string> ids = telling_tokens(uploads);
  const bool is_cut = ids.size() < uploads.size();
  if (ids.empty()) ids.push_back(publisher);  // A tap's run is its own publisher.
  Json jobs = Json::array();
  Json events = Json::array();
  for (const std::string& id : ids) {
    const Result<Job> job = find_job(call, id, "job:read");
    // Others may use the same token for pipelines of their own.
    if (!job && job.error().kind == ErrorKind::denied && (!jobs.empty() || id != ids.back()))
      continue;
    if (!job) return fail(job.error());
    const Json details = job_details(*job);
    jobs.push_back(details["rollup"]["jobs"][0]);
    for (const Json& event : details["events"]) events.push_back(event);
  }
  const std::string status = rolled_up(jobs);
  Json body = {
      {"rollup", {{"allDone", status != "processing"}, {"status", status}, {"jobs", jobs}}},
      {"events", events}};
  if (is_cut) body["truncated"] = true;
  return body;
}

Result<Json> recent_jobs(const Call& call) {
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
  const std::vector<Upload> waiting = WEIR_TRY(UploadStore(database).waiting(name));
  const std::vector<pipeline::Run> begun =
      WEIR_TRY(pipeline::RunStore(database).recent(name, wanted));
  std::vector<pipeline::Run> runs;
  for (const Upload& upload : waiting) {
    pipeline::Run run = WEIR_TRY(run_of(database, upload));
    const bool has_begun = std::ranges::contains(begun, run.id, &pipeline::Run::id) ||
                           (!upload.run_id.empty() && std::ssize(begun) == wanted &&
                            pipeline::RunStore(database).get(run.id));
    if (!has_begun) runs.push_back(std::move(run));
  }
  const auto queued = std::ssize(runs);
  runs.append_range(begun);
  // A pipeline whose first load failed has runs, and no definition.
  if (name && runs.empty()) WEIR_TRY(pipeline::DefinitionStore(database).get(*name));

  Json page = Json::array();
  for (int64_t i = 0, seen = 0; i < std::ssize(runs) && std::ssize(page) < limit; ++i) {
    if ((is_filtered && !in_scope.contains(runs[i].pipeline)) || seen++ < skipped) continue;
    page.push_back(run_summary(runs[i]));
    if (i < queued) page.back()["queued"] = true;
  }
  return page;
}

}  // namespace weir::api
