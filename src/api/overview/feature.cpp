#include "api/overview/feature.h"

#include <algorithm>

#include "api/loading/run_json.h"
#include "api/pipelines/catalog_status_json.h"
#include "base/clock.h"
#include "base/json.h"
#include "pipeline/definition_json.h"
#include "pipeline/definition_store.h"
#include "pipeline/recovery.h"
#include "pipeline/run_store.h"

namespace weir::api {
namespace {

Status add_history(const Call& call, const std::string& name, Json& entry) {
  constexpr int64_t runs_looked_at = 50;
  const std::vector<pipeline::Run> runs =
      WEIR_TRY(pipeline::RunStore(call.context.database).recent(name, runs_looked_at));
  entry["statuses"] =
      json_array(runs, [](const pipeline::Run& run) { return Json(to_string(run.status)); });
  if (!runs.empty()) entry["lastRun"] = run_summary(runs.front());
  const auto landed = std::ranges::find_if(runs, &pipeline::Run::succeeded);
  if (landed != runs.end()) entry["lastLandedAt"] = iso_instant(landed->finished_ms);
  return {};
}

Result<Reply> overview(const Call& call) {
  pipeline::settle_abandoned_runs(call.context);
  Json entries = Json::array();
  for (const pipeline::Definition& definition :
       WEIR_TRY(pipeline::DefinitionStore(call.context.database).all())) {
    if (!call.may_read(definition)) continue;
    Json entry = {{"definition", to_json(definition)}};
    // One pipeline whose store is misconfigured must not hide the others.
    if (auto status = catalog_status(call.context, definition)) {
      entry["unityCatalog"] = *std::move(status);
    } else {
      entry["error"] = status.error().describe();
    }
    if (call.allows("job:read", definition)) WEIR_TRY(add_history(call, definition.name, entry));
    entries.push_back(std::move(entry));
  }
  return Reply::of({{"pipelines", std::move(entries)}});
}

}  // namespace

Feature overview_feature() {
  return {.operations = {
              {.summary = "List the pipelines with their latest runs and Unity Catalog status",
               .details = "statuses are those of the last 50 runs, newest first. They, lastRun and "
                          "lastLandedAt need job:read.",
               .capability = "pipeline:read",
               .route = "GET /api/v1/overview",
               .handler = overview,
               .result = R"({pipelines: PipelineOverview{definition: Definition,
                   unityCatalog?: CatalogStatus, error?: string, lastRun?: RunSummary,
                   lastLandedAt?: string, statuses?: string[]}[]})",
               .checks_scopes = true}}};
}

}  // namespace weir::api
