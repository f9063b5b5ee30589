#include "access/secret_exposure.h"

#include <algorithm>
#include <array>

#include "access/secret_fields.h"
#include "base/text.h"
#include "base/wording.h"

namespace weir::access {
namespace {

bool is_address(const std::string& field) {
  const std::string name = ascii_lower(usual_field_name(field));
  constexpr std::array endings = {"host", "endpoint", "url", "uri", "authority", "restpath"};
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

bool is_plain_setting(const std::string& field) {
  constexpr std::array names = {
      "_type", "azureClientId", "azureTenantId",     "clientId",
      "model", "region",        "icebergRestPrefix", "icebergRestWarehouse",
      "scope", "warehouse",     "workspaceId"};
  return std::ranges::contains(names, usual_field_name(field));
}

TextMap addresses_of(const TextMap& fields) {
  TextMap addresses;
  for (const auto& [name, value] : fields) {
    if (is_address(name)) addresses[usual_field_name(name)] = without_trailing(trim(value), '/');
  }
  return addresses;
}

}  // namespace

TextMap masked(const TextMap& fields) {
  constexpr std::array shown = {"_type", "host", "endpoint", "model", "region", "warehouse"};
  TextMap result;
  for (const auto& [name, value] : fields) {
    // A URL can carry a password, in its user part or its query.
    const bool is_shown = std::ranges::contains(shown, usual_field_name(name)) &&
                          value.find_first_of("@?;") == std::string::npos;
    result[name] = is_shown ? value : secret_mask;
  }
  return result;
}

TextMap without_masks(TextMap changes) {
  std::erase_if(changes, [](const auto& change) { return change.second == secret_mask; });
  return changes;
}

Status check_redirection(const TextMap& saved, const TextMap& changes) {
  const TextMap merged = merge_fields(saved, changes);
  if (uses_machine_identity(merged)) {
    return fail(ErrorKind::denied,
                "a secret that signs in as the server itself can be set only on its machine",
                "Run `weir secret set` there, or give the secret credentials of its own.");
  }
  if (addresses_of(merged) == addresses_of(saved)) return {};
  std::vector<std::string> kept;
  for (const auto& [name, value] : merged) {
    if (!changes.contains(name) && !is_address(name) && !is_plain_setting(name))
      kept.push_back(name);
  }
  if (kept.empty()) return {};
  return fail(ErrorKind::invalid, "changing where a secret connects takes its credentials again",
              fmt("Give {} in the same call.", listed(kept)));
}

}  // namespace weir::access
