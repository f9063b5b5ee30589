#include "access/keys.h"
#include "api/access/operations.h"
#include "api/dispatch.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/version.h"

namespace weir::api {
namespace {

Json key_json(const access::Key& key) {
  return {{"label", key.label},
          {"capabilities", key.grants.texts()},
          {"createdAt", iso_instant(key.created_ms)},
          {"createdBy", key.created_by}};
}

Reply with_value(const access::Key& key, const std::string& value) {
  Json body = key_json(key);
  body["value"] = value;
  return Reply::of(std::move(body));
}

/// Managing a key with more rights than one's own would be a way to get them.
Status require_cover(const Call& call, const access::Key& key) {
  if (call.caller.grants.cover(key.grants)) return {};
  call.was_denied = true;
  return fail(ErrorKind::denied, fmt("the key {} has capabilities that this one lacks", key.label),
              "Use a key that has them all, or the command line on the server.");
}

Result<Reply> create_key(const Call& call) {
  const access::Key key{call.input["label"].text(),
                        WEIR_TRY(access::Grants::parse(call.input["capabilities"].texts())),
                        now_ms(), call.context.actor.label};
  WEIR_TRY(require_cover(call, key));
  return with_value(key, WEIR_TRY(access::Keys(call.context.database).create(key)));
}

Result<Reply> list_keys(const Call& call) {
  const auto keys = WEIR_TRY(access::Keys(call.context.database).all());
  return Reply::of({{"keys", json_array(keys, key_json)}});
}

Result<Reply> rotate_key(const Call& call) {
  access::Keys keys(call.context.database);
  const access::Key key = WEIR_TRY(keys.get(call.input["label"].text()));
  WEIR_TRY(require_cover(call, key));
  return with_value(key, WEIR_TRY(keys.rotate(key.label)));
}

Result<Reply> delete_key(const Call& call) {
  access::Keys keys(call.context.database);
  const access::Key key = WEIR_TRY(keys.get(call.input["label"].text()));
  WEIR_TRY(require_cover(call, key));
  WEIR_TRY(keys.remove(key.label));
  Json warnings = Json::array();
  if (WEIR_TRY(keys.all()).empty()) {
    warnings.push_back(
        "that was the last key, and the server still asks for one. Make another with `weir key "
        "create` on the server.");
  }
  return Reply::of({{"status", "ok"}, {"label", key.label}, {"warnings", warnings}});
}

Result<Reply> who_am_i(const Call& call) {
  Json routes = Json::array();
  for (const Operation& operation : operations()) {
    if (!operation.route.empty() && may_call(operation, call.caller.grants))
      routes.push_back(operation.route);
  }
  return Reply::of({{"type", call.context.actor.type},
                    {"label", call.context.actor.label},
                    {"capabilities", call.caller.grants.texts()},
                    {"routes", routes},
                    {"marker", call.context.settings.marker},
                    {"version", version()}});
}

}  // namespace

std::vector<Operation> key_operations() {
  using enum ParameterKind;
  const Parameter label{"label", text, "LABEL", "The key's label", true};
  const std::string members =
      "label: string, capabilities: string[], createdAt: string, createdBy: string";
  const std::string new_key = fmt("NewKey{{}, value: string}", members);
  return {
      {.command = "key create",
       .summary = "Make an API key, and show it once",
       .details =
           "From the first key on, the server asks every caller for one. A capability is\n"
           "RESOURCE:ACTION, with * for any, and may end in a scope.\n\n"
           "Examples:\n"
           "  weir key create admin --capability '*:*'\n"
           "  weir key create airflow --capability document:upload:catalog=finance --capability "
           "job:read\n"
           "  weir key create agent --capability metadata:read --capability secret:read:name=prod",
       .parameters = {label,
                      {"capabilities", texts, "--capability CAP...", "What it may do", true}},
       .effect = Effect::saves,
       .capability = "key:write",
       .route = "POST /api/v1/keys",
       .handler = create_key,
       .result = new_key,
       .audit = "key/create"},
      {.command = "key list",
       .summary = "List the API keys, without their values",
       .capability = "key:read",
       .route = "GET /api/v1/keys",
       .handler = list_keys,
       .result = fmt("{keys: Key{{}}[]}", members)},
      {.command = "key rotate",
       .summary = "Give a key a new value; the old one stops working at once",
       .parameters = {label},
       .effect = Effect::saves,
       .capability = "key:write",
       .route = "POST /api/v1/keys/{label}/rotate",
       .handler = rotate_key,
       .result = new_key,
       .audit = "key/rotate"},
      {.command = "key delete",
       .summary = "Delete a key",
       .parameters = {label},
       .effect = Effect::saves,
       .capability = "key:write",
       .route = "DELETE /api/v1/keys/{label}",
       .handler = delete_key,
       .result = "{status: 'ok', label: string, warnings: string[]}",
       .audit = "key/delete"},
      {.summary = "Show who the caller is, and the routes that they may call",
       .route = "GET /api/v1/whoami",
       .handler = who_am_i,
       .result = "Identity{type: string, label: string, capabilities: string[], routes: string[], "
                 "marker: string, version: string}"}};
}

}  // namespace weir::api
