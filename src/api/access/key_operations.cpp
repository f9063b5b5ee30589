#include "access/keys.h"
#include "api/access/operations.h"
#include "api/dispatch.h"
#include "api/reply_text.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/version.h"

namespace weir::api {
namespace {

struct ShownKey {
  std::string label;
  std::vector<std::string> capabilities;
  Instant created_at;
  std::string created_by;
  WEIR_RECORD("Key", label, capabilities, created_at, created_by);
};

ShownKey shown_key(const access::Key& key) {
  return {key.label, key.grants.texts(), {key.created_ms}, key.created_by};
}

struct NewKey : ShownKey {
  std::string value;
  WEIR_RECORD("NewKey", members_of<ShownKey>(*this), value);

  std::string text() const {
    return fmt(
        "The key {}, shown only this once:\n\n{}\n\nSend it in the x-api-key header, or set "
        "WEIR_API_KEY.\n",
        label, value);
  }
};

struct KeyList {
  std::vector<ShownKey> keys;
  WEIR_RECORD("", keys);

  std::string text() const {
    if (keys.empty()) return fmt("No keys. See: {} key create --help\n", own_command());
    TextTable table({{"Label"}, {"Capabilities"}, {"Made (UTC)"}, {"By"}});
    for (const ShownKey& key : keys)
      table.add(
          {key.label, join(key.capabilities, " "), short_time(key.created_at), key.created_by});
    return table.take_text();
  }
};

struct DeletedKey {
  std::string label;
  std::vector<std::string> warnings;
  WEIR_RECORD("", constant("status", "ok"), label, warnings);

  std::string text() const { return fmt("Deleted the key {}.\n", label); }
};

struct ShownIdentity : access::Actor {
  std::vector<std::string> capabilities, routes;
  std::string marker, version;
  WEIR_RECORD("Identity", type, label, capabilities, routes, marker, version);
};

/// Managing a key with more rights than one's own would be a way to get them.
Status require_cover(const Call& call, const access::Key& key) {
  if (call.caller.grants.cover(key.grants)) return {};
  call.was_denied = true;
  return fail(ErrorKind::denied, fmt("the key {} has capabilities that this one lacks", key.label),
              "Use a key that has them all, or the command line on the server.");
}

Result<NewKey> create_key(const Call& call) {
  const access::Key key{call.input["label"].text(),
                        WEIR_TRY(access::Grants::parse(call.input["capabilities"].texts())),
                        now_ms(), call.context.actor.label};
  WEIR_TRY(require_cover(call, key));
  return NewKey{shown_key(key), WEIR_TRY(access::Keys(call.context.database).create(key))};
}

Result<KeyList> list_keys(const Call& call) {
  return KeyList{each_of(WEIR_TRY(access::Keys(call.context.database).all()), shown_key)};
}

Result<NewKey> rotate_key(const Call& call) {
  access::Keys keys(call.context.database);
  const access::Key key = WEIR_TRY(keys.get(call.input["label"].text()));
  WEIR_TRY(require_cover(call, key));
  return NewKey{shown_key(key), WEIR_TRY(keys.rotate(key.label))};
}

Result<DeletedKey> delete_key(const Call& call) {
  access::Keys keys(call.context.database);
  const access::Key key = WEIR_TRY(keys.get(call.input["label"].text()));
  WEIR_TRY(require_cover(call, key));
  WEIR_TRY(keys.remove(key.label));
  DeletedKey deleted{key.label};
  if (WEIR_TRY(keys.all()).empty()) {
    deleted.warnings.emplace_back(
        "that was the last key, and the server still asks for one. Make another with `weir key "
        "create` on the server.");
  }
  return deleted;
}

Result<ShownIdentity> who_am_i(const Call& call) {
  std::vector<std::string> routes;
  for (const Operation& operation : operations()) {
    if (!operation.route.empty() && may_call(operation, call.caller.grants))
      routes.push_back(operation.route);
  }
  return ShownIdentity{call.context.actor, call.caller.grants.texts(), routes,
                       call.context.settings.marker, version()};
}

}  // namespace

std::vector<Operation> key_operations() {
  using enum ParameterKind;
  const Parameter label{"label", text, "LABEL", "The key's label", true};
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
       .audit = "key/create"},
      {.command = "key list",
       .summary = "List the API keys, without their values",
       .capability = "key:read",
       .route = "GET /api/v1/keys",
       .handler = list_keys},
      {.command = "key rotate",
       .summary = "Give a key a new value; the old one stops working at once",
       .parameters = {label},
       .effect = Effect::saves,
       .capability = "key:write",
       .route = "POST /api/v1/keys/{label}/rotate",
       .handler = rotate_key,
       .audit = "key/rotate"},
      {.command = "key delete",
       .summary = "Delete a key",
       .parameters = {label},
       .effect = Effect::saves,
       .capability = "key:write",
       .route = "DELETE /api/v1/keys/{label}",
       .handler = delete_key,
       .audit = "key/delete"},
      {.summary = "Show who the caller is, and the routes that they may call",
       .route = "GET /api/v1/whoami",
       .handler = who_am_i}};
}

}  // namespace weir::api
