#include "api/dispatch.h"

#include <algorithm>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

namespace weir::api {
namespace {

void check_value(const Parameter& parameter, const JsonReader& in) {
  if (parameter.required) in.required();
  if (!in.present()) return;
  switch (parameter.kind) {
    case ParameterKind::text:
      parameter.choices.empty() ? static_cast<void>(in.text())
                                : static_cast<void>(in.choice(parameter.choices));
      break;
    case ParameterKind::integer:
      if (in.integer() < 0) in.refuse("cannot be negative");
      break;
    case ParameterKind::flag: in.boolean(); break;
    case ParameterKind::texts:
      if (in.texts().empty() && parameter.required) in.refuse("cannot be empty");
      break;
    case ParameterKind::pairs:
    case ParameterKind::secrets: in.keys(); break;
    case ParameterKind::document: break;
  }
}

Status check_input(const Operation& operation, const JsonReader& in) {
  std::vector<std::string> names;
  names.reserve(operation.parameters.size());
  for (const Parameter& parameter : operation.parameters) names.push_back(parameter.name);
  in.allow_only(names);
  for (const Parameter& parameter : operation.parameters)
    check_value(parameter, in[parameter.name]);
  return in.finish().transform_error([](Error error) {
    error.kind = ErrorKind::usage;
    return error;
  });
}

std::string resource_of(const Operation& operation) {
  return split(operation.capability, ':').front();
}

Status authorise(const Operation& operation, const std::vector<std::string>& capabilities) {
  for (const std::string& enough :
       {operation.capability, resource_of(operation) + ":*", std::string("*:*")}) {
    if (std::ranges::contains(capabilities, enough)) return {};
  }
  return fail(ErrorKind::denied, fmt("this takes the capability {}", operation.capability),
              "Use a key that has it.");
}

Reply run(const Operation& operation, const Call& call) {
  try {
    Result<Reply> reply = operation.handler(call);
    return reply ? *std::move(reply) : failure_reply(reply.error());
  } catch (const std::bad_alloc&) {
    return failure_reply(
        {ErrorKind::io, "Weir ran out of memory", "Give it more, or run it on fewer cores."});
  } catch (const std::exception& error) {
    return failure_reply(
        {ErrorKind::internal, fmt("internal error: {}", error.what()), "Please report it."});
  }
}

/// The name that the input gives its resource, however malformed the rest is. One with `=` is left
/// out: it is a secret's FIELD=VALUE, typed where the name belongs.
std::string given_name(const Json& input) {
  for (const char* path : {"/pipeline", "/name", "/definition/name"}) {
    const Json::json_pointer pointer(path);
    if (!input.contains(pointer) || !input.at(pointer).is_string()) continue;
    const std::string name = input.at(pointer);
    return name.contains('=') ? "" : name;
  }
  return {};
}

/// Holds nothing of the input but the resource's name, so that it can hold no secret.
access::AuditEntry audit_entry(const Operation& operation, const access::Actor& actor,
                               const Json& input, const Reply& reply, int64_t started_ms) {
  const Json none = Json::object();
  const Json& body = reply.body->is_object() ? *reply.body : none;
  const std::vector<std::string> words = split(operation.command, ' ');
  const bool is_secret = words.front() == "secret";
  const char* key = is_secret ? "name" : "pipeline";
  access::AuditEntry entry{.actor = actor,
                           .category = is_secret ? "secret" : "pipeline",
                           .action = words.back(),
                           .resource_type = is_secret ? "secret" : "pipeline",
                           .resource_name = body.value(key, given_name(input)),
                           .duration_ms = steady_ms() - started_ms};
  if (body.contains("runId")) entry.details["runId"] = body["runId"];
  if (reply.failure) {
    entry.outcome = access::Outcome::failure;
    entry.message = reply.failure->describe();
  } else if (!body.value("warnings", Json::array()).empty()) {
    entry.outcome = access::Outcome::warning;
    entry.message = join(body["warnings"], "; ");
  }
  return entry;
}

}  // namespace

Reply failure_reply(const Error& error) {
  Json body = {{"error", error.describe()}};
  put_unless_empty(body, "fix", error.fix);
  return Reply::of(std::move(body), error);
}

int exit_status(ErrorKind kind) { return kind == ErrorKind::usage ? 2 : 1; }

Reply dispatch(const Operation& operation, const pipeline::Context& context,
               const std::vector<std::string>& capabilities, const Json& input, ResultSink* rows) {
  const int64_t started_ms = steady_ms();
  const Call call{context, JsonReader(input), rows};
  if (const Status allowed = authorise(operation, capabilities); !allowed) {
    Reply reply = failure_reply(allowed.error());
    access::AuditEntry entry = audit_entry(operation, context.actor, input, reply, started_ms);
    entry.outcome = access::Outcome::denied;
    std::ignore = access::record_audit(context.database, entry);
    return reply;
  }
  if (const Status valid = check_input(operation, call.input); !valid)
    return failure_reply(valid.error());
  if (operation.effect == Effect::reads || call.input["dryRun"].boolean_or(false))
    return run(operation, call);

  Reply reply;
  const auto audit = [&] {
    return access::record_audit(context.database,
                                audit_entry(operation, context.actor, input, reply, started_ms));
  };
  if (operation.effect == Effect::saves) {
    const Status saved = context.database.transaction([&]() -> Status {
      reply = run(operation, call);
      return reply.failure ? fail(*reply.failure) : audit();
    });
    if (saved) return reply;
    if (!reply.failure) reply = failure_reply(saved.error());
  } else {
    reply = run(operation, call);
  }
  std::ignore = audit();  // What was done stays done, and must be reported as it is.
  return reply;
}

}  // namespace weir::api
