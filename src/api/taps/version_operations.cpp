#include <algorithm>

#include "api/taps/operations.h"
#include "api/versions.h"
#include "base/text.h"
#include "taps/tap_json.h"
#include "taps/tap_store.h"

namespace weir::api {
namespace {

Result<taps::Tap> tap_at(const Call& call, std::string_view capability, int64_t version) {
  return taps::TapStore(call.context.database)
      .get_version(WEIR_TRY(named_tap(call, capability)).name, version);
}

Result<std::vector<ShownVersion>> tap_versions(const Call& call) {
  const taps::Tap tap = WEIR_TRY(named_tap(call, "tap:read"));
  return each_of(WEIR_TRY(taps::TapStore(call.context.database).versions(tap.name)), shown_version);
}

Result<VersionWithConfig<TapView>> tap_version(const Call& call) {
  const taps::Tap tap = WEIR_TRY(tap_at(call, "tap:read", call.input["version"].integer()));
  for (const ShownVersion& entry : WEIR_TRY(tap_versions(call))) {
    if (entry.version == tap.version)
      return VersionWithConfig<TapView>{entry, RawJson<TapView>::of(to_json(tap))};
  }
  return fail(ErrorKind::not_found, "the tap has just been deleted");
}

Result<VersionDiff> tap_diff(const Call& call) {
  const int64_t to = call.input["version"].integer();
  const int64_t from = call.input["against"].integer_or(std::max<int64_t>(1, to - 1));
  const Json after = to_json(WEIR_TRY(tap_at(call, "tap:read", to)));
  return version_diff(from, to_json(WEIR_TRY(tap_at(call, "tap:read", from))), to, after);
}

Result<SavedTap> restore_tap(const Call& call) {
  const taps::Tap tap = WEIR_TRY(tap_at(call, "tap:update", call.input["version"].integer()));
  return save_tap(call, "tap:update", tap,
                  call.input["changeNote"].text_or(fmt("restored version {}", tap.version)));
}

}  // namespace

std::vector<Operation> tap_version_operations() {
  using enum ParameterKind;
  const Parameter version{"version", integer, "--version N", "The version", true};
  return {{.command = "tap versions",
           .summary = "List a tap's saved versions",
           .parameters = {tap_parameter()},
           .capability = "tap:read",
           .route = "GET /api/v1/tap/versions",
           .handler = {tap_versions, version_list_text}},
          {.summary = "Show one version of a tap, and who saved it",
           .parameters = {tap_parameter(), version},
           .capability = "tap:read",
           .route = "GET /api/v1/tap/version",
           .handler = tap_version},
          {.command = "tap diff",
           .summary = "Show what a version of a tap changed",
           .parameters = {tap_parameter(),
                          version,
                          {"against", integer, "--against N",
                           "The version to compare with; the one before by default"}},
           .capability = "tap:read",
           .route = "GET /api/v1/tap/version/diff",
           .handler = tap_diff},
          {.command = "tap restore",
           .summary = "Save an earlier version of a tap as its next",
           .details = "The cursor stays. A Python script that differs from its file then no longer "
                      "follows it.",
           .parameters = {tap_parameter(), version, {"changeNote", text, "--note TEXT", "Why"}},
           .effect = Effect::saves,
           .capability = "tap:update",
           .route = "POST /api/v1/tap/version/restore",
           .handler = restore_tap,
           .audit = "tap/restore"}};
}

}  // namespace weir::api
