#include "http/site.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "http/address.h"
#include "http/openapi.h"
#include "http/reading.h"
#include "http/rest.h"

namespace weir::http {
namespace {

/// Anyone may be asking, so the reason goes only to the log.
Response state_is_down(const Error& reason) {
  log_failure("the state database failed", fail(reason));
  return error_response({ErrorKind::unavailable, "the server cannot reach its state database",
                         "Try again later. Its log has the reason."},
                        503);
}

Result<Response> metrics_response(api::Service& service, const api::Identity& identity,
                                  const Request& request) {
  if (!identity.grants.allows("metrics:read")) {
    const Error error{ErrorKind::denied, "this takes the capability metrics:read",
                      "Use a key that has it."};
    WEIR_TRY(access::record_audit(service.install().database(), {.actor = identity.actor,
                                                                 .category = "metrics",
                                                                 .action = "read",
                                                                 .resource_type = "metrics",
                                                                 .outcome = access::Outcome::denied,
                                                                 .message = error.message,
                                                                 .request = request.facts()}));
    return fail(error);
  }
  return Response{200, "text/plain; version=0.0.4; charset=utf-8",
                  WEIR_TRY(service.metrics().text(service.install().database()))};
}

}  // namespace

Response Site::answer(const Request& request) const {
  const int64_t started_ms = steady_ms();
  Response response = route(request);
  response.headers.insert({{"X-Content-Type-Options", "nosniff"}, {"Cache-Control", "no-store"}});
  if (request.method != "GET" || response.status >= 400 || service_.install().server().log_reads) {
    Json fields = request.facts();
    fields.update({{"status", response.status}, {"durationMs", steady_ms() - started_ms}});
    log_event("request", fields, response.status >= 500 ? "error" : "info");
  }
  return response;
}

Response Site::route(const Request& request) const {
  if (request.path == "/healthz") return json_response(200, {{"status", "ok"}});
  if (request.path == "/readyz") return readiness();
  if (const Status own = check_origin(request, service_.install().server(), listens_on_loopback_);
      !own)
    return error_response(own.error());
  if (!request.path.starts_with("/api/") && request.path != "/mcp" && request.path != "/metrics")
    return assets_.answer(request);

  const auto key = key_of(request, listens_on_loopback_);
  if (!key) return error_response(key.error(), 401);
  const auto identity = service_.identify(*key, request.facts());
  if (!identity && identity.error().kind == ErrorKind::denied)
    return error_response(identity.error(), 401);
  if (!identity) return state_is_down(identity.error());
  Result<Response> response = answer_known(*identity, request);
  return response ? *std::move(response) : error_response(response.error());
}

Response Site::readiness() const {
  if (stopping_.cancelled())
    return error_response({ErrorKind::cancelled, "the server is shutting down"});
  if (const auto answer = service_.install().database().query("SELECT 1"); !answer)
    return state_is_down(answer.error());
  return json_response(200, {{"status", "ok"}});
}

Result<Response> Site::answer_known(const api::Identity& identity, const Request& request) const {
  if (request.path == "/mcp") return answer_mcp(identity, request);
  if (request.path == "/metrics") return metrics_response(service_, identity, request);
  if (request.path == "/api/v1/openapi.json")
    return json_response(200, WEIR_TRY(openapi_document()));
  return answer_rest(service_, identity, request);
}

/// Streamable HTTP without sessions or events, so any of several servers can take any message.
Result<Response> Site::answer_mcp(const api::Identity& identity, const Request& request) const {
  if (request.method != "POST") {
    Response response = error_response({ErrorKind::usage, "MCP messages are sent with POST"}, 405);
    response.headers["Allow"] = "POST";
    return response;
  }
  const std::string text = WEIR_TRY(read_text_body(request, service_.install().server()));
  api::McpAnswer answer = mcp_(service_, identity, {text, &request.headers, request.facts()});
  if (!answer.text) return Response{answer.status};
  return Response{answer.status, "application/json", *std::move(answer.text)};
}

}  // namespace weir::http
