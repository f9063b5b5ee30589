#include <algorithm>

#include "api/json_diff.h"
#include "api/pipelines/operations.h"
#include "api/pipelines/saving.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "pipeline/definition_json.h"
#include "pipeline/definition_store.h"
#include "pipeline/recovery.h"

namespace weir::api {
namespace {

Json version_json(const state::VersionInfo& info) {
  return {{"version", info.version},
          {"createdAt", iso_instant(info.created_ms)},
          {"createdBy", info.created_by},
          {"changeNote", info.note}};
}

Result<pipeline::Definition> version_of(const Call& call, int64_t version) {
  return pipeline::DefinitionStore(call.context.database)
      .get_version(call.input["pipeline"].text(), version);
}

Result<std::vector<state::VersionInfo>> history(const Call& call) {
  pipeline::settle_abandoned_runs(call.context);
  return pipeline::DefinitionStore(call.context.database).versions(call.input["pipeline"].text());
}

Result<Reply> versions(const Call& call) {
  return Reply::of(json_array(WEIR_TRY(history(call)), version_json));
}

Result<Reply> one_version(const Call& call) {
  const pipeline::Definition definition =
      WEIR_TRY(version_of(call, call.input["version"].integer()));
  const auto all = WEIR_TRY(history(call));
  const auto info = std::ranges::find(all, definition.version, &state::VersionInfo::version);
  if (info == all.end()) return fail(ErrorKind::not_found, "the pipeline has just been deleted");
  Json body = version_json(*info);
  body["config"] = to_json(definition);
  return Reply::of(std::move(body));
}

Result<Reply> version_diff(const Call& call) {
  const int64_t to = call.input["version"].integer();
  const int64_t from = call.input["against"].integer_or(std::max<int64_t>(1, to - 1));
  Json before = to_json(WEIR_TRY(version_of(call, from)));
  Json after = to_json(WEIR_TRY(version_of(call, to)));
  before["version"] = after["version"];
  return Reply::of({{"from", from}, {"to", to}, {"config", differences(before, after)}});
}

Result<Reply> restore(const Call& call) {
  const int64_t version = call.input["version"].integer();
  return save_definition(call, "pipeline:update", WEIR_TRY(version_of(call, version)),
                         call.input["changeNote"].text_or(fmt("restored version {}", version)));
}

}  // namespace

std::vector<Operation> version_operations() {
  using enum ParameterKind;
  const Parameter name = pipeline_parameter();
  const Parameter version{"version", integer, "--version N", "The version", true};
  const char* members =
      "version: integer, createdAt: string, createdBy: string, changeNote: string";
  return {{.command = "pipeline versions",
           .summary = "List the saved versions of a definition",
           .parameters = {name},
           .capability = "pipeline:read",
           .route = "GET /api/v1/pipeline/versions",
           .tool = "list_pipeline_versions",
           .handler = versions,
           .result = fmt("PipelineVersion{{}}[]", members),
           .guidance = "Newest first, with who saved each and why."},
          {.summary = "Show one version of a definition, and who saved it",
           .parameters = {name, version},
           .capability = "pipeline:read",
           .route = "GET /api/v1/pipeline/version",
           .handler = one_version,
           .result = fmt("{{}, config: Definition}", members)},
          {.command = "pipeline diff",
           .summary = "Show what a version of a definition changed",
           .parameters = {name,
                          version,
                          {"against", integer, "--against N",
                           "The version to compare with; the one before by default"}},
           .capability = "pipeline:read",
           .route = "GET /api/v1/pipeline/version/diff",
           .tool = "diff_pipeline_versions",
           .handler = version_diff,
           .result = fmt("{from: integer, to: integer, config: {}[]}", difference_shape),
           .guidance = "Take the numbers from list_pipeline_versions."},
          {.command = "pipeline restore",
           .summary = "Save an earlier definition as the next version",
           .parameters = {name, version, {"changeNote", text, "--note TEXT", "Why"}},
           .effect = Effect::saves,
           .capability = "pipeline:update",
           .route = "POST /api/v1/pipeline/version/restore",
           .tool = "restore_pipeline_version",
           .handler = restore,
           .result = saved_shape,
           .guidance = "The table's rows do not change; rollback_table does that.",
           .audit = "pipeline/restore"}};
}

}  // namespace weir::api
