#include <algorithm>

#include "api/pipelines/definition_view.h"
#include "api/pipelines/operations.h"
#include "api/pipelines/saving.h"
#include "api/versions.h"
#include "base/text.h"
#include "base/unicode.h"
#include "pipeline/definition_json.h"
#include "pipeline/definition_store.h"
#include "pipeline/recovery.h"

namespace weir::api {
namespace {

Result<pipeline::Definition> version_of(const Call& call, int64_t version) {
  return pipeline::DefinitionStore(call.context.database)
      .get_version(call.input["pipeline"].text(), version);
}

Result<std::vector<state::VersionInfo>> history(const Call& call) {
  pipeline::settle_abandoned_runs(call.context);
  return pipeline::DefinitionStore(call.context.database).versions(call.input["pipeline"].text());
}

Result<std::vector<ShownVersion>> versions(const Call& call) {
  return each_of(WEIR_TRY(history(call)), shown_version);
}

Result<VersionWithConfig<DefinitionView>> one_version(const Call& call) {
  const pipeline::Definition definition =
      WEIR_TRY(version_of(call, call.input["version"].integer()));
  const auto all = WEIR_TRY(history(call));
  const auto info = std::ranges::find(all, definition.version, &state::VersionInfo::version);
  if (info == all.end()) return fail(ErrorKind::not_found, "the pipeline has just been deleted");
  return VersionWithConfig<DefinitionView>{shown_version(*info),
                                           DefinitionJson::of(to_json(definition))};
}

Result<VersionDiff> pipeline_diff(const Call& call) {
  const int64_t to = call.input["version"].integer();
  const int64_t from = call.input["against"].integer_or(std::max<int64_t>(1, to - 1));
  Json before = to_json(WEIR_TRY(version_of(call, from)));
  return version_diff(from, std::move(before), to, to_json(WEIR_TRY(version_of(call, to))));
}

std::string restored_version_text(const SavedPipeline& saved) {
  return fmt("Saved it as version {} of {}.\n", saved.version, printable(saved.pipeline));
}

Result<SavedPipeline> restore(const Call& call) {
  const int64_t version = call.input["version"].integer();
  return save_definition(call, "pipeline:update", WEIR_TRY(version_of(call, version)),
                         call.input["changeNote"].text_or(fmt("restored version {}", version)));
}

}  // namespace

std::vector<Operation> version_operations() {
  using enum ParameterKind;
  const Parameter name = pipeline_parameter();
  const Parameter version{"version", integer, "--version N", "The version", true};
  return {{.command = "pipeline versions",
           .summary = "List the saved versions of a definition",
           .parameters = {name},
           .capability = "pipeline:read",
           .route = "GET /api/v1/pipeline/versions",
           .tool = "list_pipeline_versions",
           .handler = {versions, version_list_text},
           .guidance = "Newest first, with who saved each and why."},
          {.summary = "Show one version of a definition, and who saved it",
           .parameters = {name, version},
           .capability = "pipeline:read",
           .route = "GET /api/v1/pipeline/version",
           .handler = one_version},
          {.command = "pipeline diff",
           .summary = "Show what a version of a definition changed",
           .parameters = {name,
                          version,
                          {"against", integer, "--against N",
                           "The version to compare with; the one before by default"}},
           .capability = "pipeline:read",
           .route = "GET /api/v1/pipeline/version/diff",
           .tool = "diff_pipeline_versions",
           .handler = pipeline_diff,
           .guidance = "Take the numbers from list_pipeline_versions."},
          {.command = "pipeline restore",
           .summary = "Save an earlier definition as the next version",
           .parameters = {name, version, {"changeNote", text, "--note TEXT", "Why"}},
           .effect = Effect::saves,
           .capability = "pipeline:update",
           .route = "POST /api/v1/pipeline/version/restore",
           .tool = "restore_pipeline_version",
           .handler = {restore, restored_version_text},
           .guidance = "The table's rows do not change; rollback_table does that.",
           .audit = "pipeline/restore"}};
}

}  // namespace weir::api
