#include "api/pipelines/saving.h"

#include <map>
#include "api/queue/staging.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "destinations/destinations.h"
#include "destinations/objectstore/place.h"
#include "pipeline/definition_store.h"
#include "pipeline/lifecycle.h"
#include "pipeline/run_store.h"
#include "storage/location.h"

namespace weir::api {
namespace {

/// The other pipelines whose files may lie at `place`: those that point there, and, unless `given`
/// is there already, those that ever wrote there.
Result<std::vector<access::Subject>> neighbours_at(const pipeline::Context& context,
                                                   const pipeline::Definition& given,
                                                   const std::string& place) {
  std::vector<access::Subject> found;
  std::map<std::string, std::string> labels;
  bool is_there = false;
  for (const auto& other : WEIR_TRY(pipeline::DefinitionStore(context.database).all())) {
    labels[other.name] = other.catalog;
    if (other.object_store() == nullptr) continue;
    const std::string theirs = destinations::location_of(context.settings, *other.object_store());
    if (unicode_lower(other.name) == unicode_lower(given.name)) {
      is_there = theirs == place;
    } else if (storage::overlaps(place, theirs)) {
      found.push_back({.pipeline = other.name, .catalog = other.catalog});
    }
  }
  if (is_there) return found;
  for (const auto& [name, location] :
       WEIR_TRY(pipeline::RunStore(context.database).places_written())) {
    if (unicode_lower(name) != unicode_lower(given.name) && storage::overlaps(place, location))
      found.push_back({.pipeline = name, .catalog = labels[name]});
  }
  return found;
}

/// A scoped key could otherwise read, adopt or remove a table outside its scope.
Status require_neighbours(const Call& call, std::string_view capability,
                          const pipeline::Definition& given, const std::string& place) {
  std::vector<std::string_view> scoped = {capability, "query:objectstore", "pipeline:update",
                                          "pipeline:delete"};
  std::erase_if(scoped, [&](std::string_view one) {
    return call.caller.grants.allows(one) || !call.allows(one, given);
  });
  if (scoped.empty()) return {};
  for (const access::Subject& other : WEIR_TRY(neighbours_at(call.context, given, place))) {
    for (const std::string_view one : scoped) {
      WEIR_TRY(within("destination.objectStore.prefixKey overlaps another pipeline's",
                      call.require(one, other)));
    }
  }
  return {};
}

Status require_place(const Call& call, std::string_view capability,
                     const pipeline::Definition& given) {
  const pipeline::ObjectStoreTarget* target = given.object_store();
  if (target == nullptr) return {};
  const std::string place = destinations::location_of(call.context.settings, *target);
  if (storage::overlaps(place, fmt("{}/{}", call.context.settings.store, staging_prefix))) {
    return fail(ErrorKind::invalid, "destination.objectStore.prefixKey: is where uploads wait",
                "Choose another folder.");
  }
  if (!call.caller.remote) return {};
  if (!target->endpoint.empty() && target->secret.empty()) {
    return fail(ErrorKind::invalid,
                "destination.objectStore.endpoint: would be sent the server's own AWS credentials",
                "Name a credentialsSecret for it.");
  }
  return require_neighbours(call, capability, given, place);
}

/// The endpoint is sent the secret's access key, which reading the secret does not show.
Status require_endpoint(const Call& call, const pipeline::Definition& given,
                        const std::optional<pipeline::Definition>& current) {
  const pipeline::ObjectStoreTarget* target = given.object_store();
  if (target == nullptr || target->endpoint.empty() || target->secret.empty()) return {};
  const pipeline::ObjectStoreTarget* before = current ? current->object_store() : nullptr;
  if (before != nullptr && before->endpoint == target->endpoint && before->secret == target->secret)
    return {};
  if (call.context.secrets().get(target->secret).value_or(TextMap())["endpoint"] ==
      target->endpoint)
    return {};
  return within("destination.objectStore.endpoint is not the secret's own",
                call.require("secret:write", {.secret = target->secret}));
}

}  // namespace

Status require_new_pipeline(const Call& call, const std::string& name) {
  WEIR_TRY(call.require("pipeline:create", {.pipeline = name}));
  return require_place(call, "pipeline:create", pipeline::default_definition(name));
}

std::vector<std::string> secrets_of(const pipeline::Definition& definition) {
  std::vector<std::string> names = {
      std::visit([](const auto& target) { return target.secret; }, definition.target),
      definition.unity_catalog ? definition.unity_catalog->secret : ""};
  std::erase(names, "");
  return names;
}

Result<Reply> save_definition(const Call& call, std::string_view capability,
                              const pipeline::Definition& given, const std::string& note) {
  const auto current = WEIR_TRY(pipeline::DefinitionStore(call.context.database).find(given.name));
  WEIR_TRY(call.require(capability, {.pipeline = given.name, .catalog = given.catalog}));
  if (current)
    WEIR_TRY(call.require(capability, {.pipeline = given.name, .catalog = current->catalog}));
  // Its label went with a deleted pipeline, but its runs and any rows that were kept did not.
  if (!current &&
      !WEIR_TRY(pipeline::RunStore(call.context.database).recent(given.name, 1)).empty())
    WEIR_TRY(within("an earlier pipeline had this name",
                    call.require(capability, {.pipeline = given.name})));
  for (const std::string& secret : secrets_of(given)) WEIR_TRY(call.require_secret(secret));
  const std::vector<std::string>& command = given.transformation.command;
  if (!command.empty() && (!current || current->transformation.command != command))
    WEIR_TRY(call.require_scripts());
  WEIR_TRY(require_place(call, capability, given));
  WEIR_TRY(require_endpoint(call, given, current));

  const pipeline::Definition saved =
      WEIR_TRY(pipeline::apply_definition(call.context, given, note));
  const auto warnings = WEIR_TRY(destinations::review_definition(call.context, saved));
  return Reply::of({{"pipeline", saved.name},
                    {"version", saved.version},
                    {"warnings", warnings},
                    {"codegenScripts", Json::array()}});
}

}  // namespace weir::api
