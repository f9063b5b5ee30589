#include <algorithm>
#include <filesystem>

#include "api/pipelines/saving.h"
#include "api/reply_text.h"
#include "api/taps/operations.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/definition_store.h"
#include "taps/endpoint.h"
#include "taps/tap_store.h"

namespace weir::api {
namespace {

using taps::Tap;
using taps::TapKind;

constexpr std::string_view staged_prefix = "stored:";

std::string path_from(const std::string& folder, const std::string& path) {
  return absolute_path(std::filesystem::path(folder) / path);
}

/// The origin that is sent the tap's secret, if any is.
std::string recipient_of(const Tap& tap) {
  const auto endpoint = taps::Endpoint::parse(tap.endpoint_url);
  return tap.kind == TapKind::http && !tap.secret.empty() && endpoint ? endpoint->address.origin()
                                                                      : "";
}

Status require_tap_rights(const Call& call, std::string_view capability, const Tap& given,
                          const std::optional<Tap>& current) {
  WEIR_TRY(call.require(capability, subject_of(given)));
  if (current) WEIR_TRY(call.require(capability, subject_of(*current)));
  if (given.kind != TapKind::http) WEIR_TRY(call.require_scripts());
  if (!given.secret.empty()) WEIR_TRY(call.require_secret(given.secret));
  // Reading a secret does not show its token, but an endpoint of one's own would.
  if (const std::string recipient = recipient_of(given);
      !recipient.empty() &&
      (!current || current->secret != given.secret || recipient_of(*current) != recipient)) {
    WEIR_TRY(within(fmt("endpointUrl would be sent the token of {}", given.secret),
                    call.require("secret:write", {.secret = given.secret})));
  }
  const std::string& target = given.target_pipeline;
  if (target.empty()) return {};
  WEIR_TRY(call.require_for_pipeline("document:upload", target));
  if (WEIR_TRY(pipeline::DefinitionStore(call.context.database).exists(target))) return {};
  return within("the tap's first run would create its pipeline",
                require_new_pipeline(call, target));
}

/// Settles a Python tap's text. A tap that was shown and is sent back has both a text and a path,
/// so an edited text wins, and otherwise the path.
Status resolve_script(const Call& call, Tap& tap, const Tap& before) {
  if (tap.script.empty() && tap.script_path.empty()) {
    tap.script = before.script;
    tap.script_path = before.script_path;
  } else if (!tap.script.empty() && tap.script != before.script) {
    tap.script_path.clear();
  } else if (tap.script_path.starts_with(staged_prefix)) {
    const auto staged = WEIR_TRY(taps::TapStore(call.context.database).staged_script(tap.name));
    const std::string path = std::exchange(tap.script_path, "");
    tap.script = path == staged_script_path(before.script) ? before.script : staged.value_or("");
    if (path != staged_script_path(tap.script)) {
      return fail(ErrorKind::invalid, "scriptPath: is not the script last stored for this tap",
                  "Store it again, or give its text as script.");
    }
  } else if (!tap.script_path.empty() && tap.script_path != before.script_path) {
    if (call.caller.remote) {
      return fail(ErrorKind::invalid, "scriptPath: cannot name a file on the server",
                  "Give the script's text as script.");
    }
    tap.script_path = path_from(call.caller.document_folder, tap.script_path);
    tap.script = WEIR_TRY(within("scriptPath", read_file(tap.script_path)));
  }
  return {};
}

Result<Tap> tap_as_saved(const Call& call, Tap tap, const Tap& before) {
  if (tap.kind == TapKind::python) WEIR_TRY(resolve_script(call, tap, before));
  if (tap.kind == TapKind::http) {
    tap.folder.clear();
  } else if (!call.caller.document_folder.empty() &&
             (tap.kind == TapKind::command || !tap.script_path.empty() || !tap.folder.empty())) {
    tap.folder = without_trailing(path_from(call.caller.document_folder, tap.folder), '/');
  }
  if (tap.kind != TapKind::python) tap.script_path.clear();
  tap.script_sha.clear();
  tap = with_current_script(std::move(tap));
  WEIR_TRY(validate(tap));
  if (!call.caller.remote) return tap;

  const bool is_operators_own = tap.endpoint_url == before.endpoint_url && !before.is_restricted;
  tap.is_restricted = tap.kind == TapKind::http && !is_operators_own;
  if (!tap.is_restricted) return tap;
  const Status reachable =
      taps::HostRule(call.context.settings.tap_allowed_hosts)
          .check_url(WEIR_TRY(taps::Endpoint::parse(tap.endpoint_url)).address);
  call.was_denied = !reachable;
  WEIR_TRY(within("endpointUrl", reachable));
  return tap;
}

Result<std::vector<std::string>> advise_on_tap(const Call& call, const Tap& tap) {
  std::vector<std::string> advice;
  if (!tap.secret.empty() &&
      !std::ranges::contains(WEIR_TRY(call.context.secrets().names()), tap.secret)) {
    advice.push_back(fmt("there is no secret named {} yet. Save it with `weir secret set`.",
                         in_quotes(tap.secret)));
  }
  if (!tap.packages.empty()) {
    advice.push_back(fmt("Weir installs no packages. The Python in WEIR_TAP_PYTHON must have {}.",
                         listed(tap.packages)));
  }
  if (const auto endpoint = taps::Endpoint::parse(tap.endpoint_url)) {
    if (!endpoint->login.empty()) {
      advice.emplace_back(
          "whoever may read the tap sees the password in its endpointUrl. Prefer the field "
          "endpoint_token of a secret.");
    }
    if (endpoint->address.is_exposed() && (!tap.secret.empty() || !endpoint->login.empty()))
      advice.emplace_back("the tap's credentials would travel unencrypted. Use https.");
  }
  return advice;
}

}  // namespace

std::string staged_script_path(const std::string& script) {
  return fmt("{}{}.py", staged_prefix, sha256(script));
}

Result<SavedTap> save_tap(const Call& call, std::string_view capability, const Tap& given,
                          const std::string& note) {
  int64_t version_before = 0;
  const auto next = [&](const std::optional<Tap>& current) -> Result<Tap> {
    WEIR_TRY(require_tap_rights(call, capability, given, current));
    version_before = current ? current->version : 0;
    return tap_as_saved(call, given, current.value_or(Tap{}));
  };
  const Tap saved = WEIR_TRY(taps::TapStore(call.context.database)
                                 .revise(given.name, call.context.actor.label, note, next));
  return SavedTap{saved.name,         saved.script_sha,
                  saved.version,      saved.version != version_before,
                  next_run_of(saved), WEIR_TRY(advise_on_tap(call, saved))};
}

std::string SavedTap::text() const {
  const std::string weir = own_command();
  std::string lines =
      changed ? fmt("Saved version {} of the tap {}.\n", version, printable(name))
              : fmt("The tap {} is unchanged, at version {}.\n", printable(name), version);
  if (!next_run_at.empty())
    lines += fact("Next run", fmt("{} UTC, while `{} serve` runs", short_time(next_run_at), weir));
  if (version > 1) return lines;
  return lines + fmt("\nNext:\n  {} tap test {}\n  {} tap run {}\n", weir, shell_word(name), weir,
                     shell_word(name));
}

}  // namespace weir::api
