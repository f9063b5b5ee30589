#include <algorithm>

#include "api/features.h"
#include "api/governance/operations.h"
#include "api/mirror/operations.h"
#include "base/wording.h"
#include "mirror/settings.h"
#include "mirror/store/migrations.h"

namespace weir::api {
namespace {

Result<std::vector<Schedule>> mirror_schedules(const pipeline::Context& context) {
  std::vector<Schedule> schedules;
  for (const mirror::MirrorStatus& each : WEIR_TRY(mirror::list_mirrors(context.database))) {
    // Settings that cannot be read must not stop other schedules; a sync by hand reports them.
    const auto settings = mirror::parse_settings(each.settings);
    if (!settings || settings->schedule.empty()) continue;
    schedules.push_back({"sync " + each.secret,
                         settings->schedule,
                         settings->time_zone,
                         "sync",
                         {{"secret", each.secret}}});
  }
  return schedules;
}

}  // namespace

Parameter mirror_parameter() {
  return {.name = "secret",
          .spelling = "SECRET",
          .help = "The workspace's secret, which also names its mirror",
          .required = true,
          .names = Names::secret};
}

Result<mirror::Mirror> mirror_of(const Call& call) {
  mirror::Mirror found(call.context.database, call.input["secret"].text());
  if (has_same_credentials(call, WEIR_TRY(found.required_status()))) return found;
  return fail(ErrorKind::conflict,
              fmt("the secret {} has other credentials than those that its mirror was made with",
                  in_quotes(found.secret())),
              fmt("Run `weir sync {}`. The mirror stays if they are the same identity's, and "
                  "otherwise starts again.",
                  shell_word(found.secret())));
}

bool has_same_credentials(const Call& call, const mirror::MirrorStatus& status) {
  if (const auto access = call.context.secrets().workspace(status.secret))
    return status.is_of(*access);
  // A mirror outlives its secret.
  const auto fields = call.context.secrets().get(status.secret);
  return !fields && fields.error().kind == ErrorKind::not_found;
}

std::optional<ObjectKind> kind_of(const Call& call) {
  return parse_object_kind(ascii_lower(call.input["kind"].text_or("")));
}

std::string tag_list(const TextMap& tags) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : tags)
    parts.push_back(value.empty() ? key : fmt("{}={}", key, value));
  return join(parts, ", ");
}

Parameter page_limit_parameter() {
  return {.name = "limit",
          .kind = ParameterKind::integer,
          .spelling = "--limit N",
          .help = "How many; through a server 100 by default, and at most 1000",
          .least = 1};
}

int64_t page_limit(const Call& call) {
  constexpr int64_t usual = 100;
  constexpr int64_t most = 1000;
  constexpr int64_t all = INT32_MAX;
  if (!call.caller.remote) return std::min(call.input["limit"].integer_or(all), all);
  return std::min(call.input["limit"].integer_or(usual), most);
}

Feature mirror_feature() {
  Feature feature{sync_operations(), {mirror::mirror_migrations()}, mirror_schedules};
  feature.operations.append_range(mirror_feed_operations());
  feature.operations.append_range(mirror_listing_operations());
  feature.operations.append_range(governance_operations());
  return feature;
}

}  // namespace weir::api
