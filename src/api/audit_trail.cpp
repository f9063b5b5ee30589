#include "api/audit_trail.h"

#include <algorithm>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

namespace weir::api {
namespace {

constexpr size_t longest_name = 256;

/// The name that the input gives its resource, however malformed the rest is. One with `=` is left
/// out: it is a secret's FIELD=VALUE, typed where the name belongs.
std::string given_name(const JsonReader& in) {
  if (!in.is_object()) return {};
  for (const char* key : {"name", "label", "secret", "pipeline", "tapName", "runId"}) {
    if (!in[key].is_text()) continue;
    return in[key].text().contains('=') ? "" : in[key].text().substr(0, longest_name);
  }
  return in["definition"].is_object() ? given_name(in["definition"]) : "";
}

}  // namespace

access::AuditEntry audit_entry(const Operation& operation, const Call& call) {
  // Of a plain read, only a denial is recorded.
  const std::vector<std::string> words = operation.audit.empty()
                                             ? split(operation.capability + ":", ':')
                                             : split(operation.audit, '/');
  const bool is_about_secret =
      std::ranges::contains(operation.parameters, Names::secret, &Parameter::names) &&
      call.input.is_object() && call.input["secret"].is_text();
  access::AuditEntry entry{.time_ms = now_ms(),
                           .actor = call.context.actor,
                           .category = words.at(0),
                           .action = words.at(1),
                           .resource_type = is_about_secret ? "secret" : words.at(0),
                           .resource_name = given_name(call.input),
                           .request = call.caller.request};
  if (const auto reason = entry.request.extract("reason"))
    entry.details["reason"] = reason.mapped();
  if (operation.audit.empty()) entry.details["operation"] = operation.name();
  return entry;
}

access::AuditEntry with_outcome(access::AuditEntry entry, const Call& call, const Reply& reply) {
  entry.duration_ms = std::max<int64_t>(0, now_ms() - entry.time_ms);
  if (entry.resource_type == "pipeline" && !reply.pipeline.empty())
    entry.resource_name = reply.pipeline;
  if (!reply.run_id.empty()) entry.details["runId"] = reply.run_id;
  entry.details.insert(call.audit_details.begin(), call.audit_details.end());
  if (reply.failure) {
    entry.outcome = call.was_denied ? access::Outcome::denied : access::Outcome::failure;
    entry.message = reply.failure->describe();
  } else if (!reply.warnings.empty()) {
    entry.outcome = access::Outcome::warning;
    entry.message = join(reply.warnings, "; ");
  }
  return entry;
}

}  // namespace weir::api
