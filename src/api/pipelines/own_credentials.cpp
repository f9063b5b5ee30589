#include "api/pipelines/own_credentials.h"

#include "api/pipelines/saving.h"
#include "destinations/objectstore/place.h"
#include "pipeline/definition_store.h"
#include "storage/location.h"

namespace weir::api {
namespace {

/// Where the definition has the server go with its own credentials. Empty for nowhere, and for the
/// built-in store, which they are there for. A managed table counts, since its catalog may vend
/// none.
std::string reached_with_own_credentials(const Settings& settings,
                                         const pipeline::Definition& definition) {
  const pipeline::ObjectStoreTarget* target = definition.object_store();
  if (target == nullptr || !target->secret.empty()) return "";
  std::string place = destinations::location_of(settings, *target);
  const bool is_built_in = target->is_built_in() && storage::is_under(place, settings.store);
  return is_built_in ? "" : place;
}

}  // namespace

Result<Reply> save_chosen_definition(const Call& call, std::string_view capability,
                                     const pipeline::Definition& given, const std::string& note) {
  const Settings& settings = call.context.settings;
  const std::string place = reached_with_own_credentials(settings, given);
  const auto current = WEIR_TRY(pipeline::DefinitionStore(call.context.database).find(given.name));
  if (!place.empty() && (!current || reached_with_own_credentials(settings, *current) != place)) {
    // With no subject, so that a scoped wildcard does not grant it in passing.
    if (const Status granted = call.require("cloud:use"); !granted) {
      return fail(ErrorKind::denied,
                  "destination.objectStore: without a credentialsSecret it would use the server's "
                  "own cloud credentials, which takes the capability cloud:use",
                  "Name a secret, or use a key that has that capability without a scope.");
    }
  }
  return save_definition(call, capability, given, note);
}

}  // namespace weir::api
