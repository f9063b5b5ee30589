#include "mirror/governance/privileges.h"

#include <algorithm>

#include "base/assert.h"
#include "base/text.h"

namespace weir::mirror {
namespace {

using GrantSource = EffectiveGrant::Source;
using Principals = std::set<std::string>;

constexpr const char* all_privileges = "ALL PRIVILEGES";

/// All that can be reached from `start`, along links whose keys are in lower case.
Principals reachable(const std::map<std::string, Principals>& links, const std::string& start) {
  Principals found;
  for (std::vector<std::string> open = {start}; !open.empty();) {
    const auto next = links.find(ascii_lower(open.back()));
    open.pop_back();
    if (next == links.end()) continue;
    for (const std::string& each : next->second) {
      if (found.insert(each).second) open.push_back(each);
    }
  }
  return found;
}

/// What ALL PRIVILEGES or ownership gives on the object. Only ownership also gives MANAGE.
std::vector<std::string> implied_privileges(const CatalogObject& object) {
  switch (object.kind) {
    case ObjectKind::catalog: return {all_privileges, "USE CATALOG"};
    case ObjectKind::schema: return {all_privileges, "USE SCHEMA"};
    case ObjectKind::volume: return {"READ VOLUME", "WRITE VOLUME", "APPLY TAG"};
    case ObjectKind::function: return {"EXECUTE"};
    case ObjectKind::model: return {"EXECUTE", "APPLY TAG"};
    case ObjectKind::table: break;
  }
  if (object.type == "MATERIALIZED_VIEW") return {"SELECT", "REFRESH", "APPLY TAG"};
  if (object.type.ends_with("VIEW")) return {"SELECT", "APPLY TAG"};
  return {"SELECT", "MODIFY", "APPLY TAG"};
}

bool is_inherited_by(const CatalogObject& object, const std::string& privilege) {
  if (object.kind == ObjectKind::schema)
    return privilege != "USE CATALOG" && privilege != "CREATE SCHEMA" && privilege != "BROWSE";
  return privilege == "MANAGE" || std::ranges::contains(implied_privileges(object), privilege);
}

/// A privilege on the last of a chain, as it was given.
struct Holding {
  std::string holder;
  std::string privilege;
  size_t level;  // In the chain.
  GrantSource source;
};

/// Grants are inherited. Ownership is not, but lets its holder manage what lies below.
std::vector<Holding> holdings_on(ObjectChain chain) {
  const CatalogObject& object = *chain.back();
  std::vector<Holding> holdings;
  const auto add_implied = [&](const std::string& holder, size_t level, GrantSource source) {
    for (std::string& privilege : implied_privileges(object))
      holdings.push_back({holder, std::move(privilege), level, source});
  };
  for (size_t level = 0; level < chain.size(); ++level) {
    const CatalogObject& link = *chain[level];
    if (!link.owner.empty())
      holdings.push_back({link.owner, "MANAGE", level, GrantSource::ownership});
    if (!link.owner.empty() && &link == &object)
      add_implied(link.owner, level, GrantSource::ownership);
    for (const auto& [holder, privileges] : link.grants.value_or(DirectGrants())) {
      for (const std::string& privilege : privileges) {
        if (privilege == all_privileges) {
          add_implied(holder, level, GrantSource::all_privileges);
        } else if (&link == &object || is_inherited_by(object, privilege)) {
          holdings.push_back({holder, privilege, level, GrantSource::grant});
        }
      }
    }
  }
  return holdings;
}

/// Who holds the USE privilege of a folder, in lower case.
struct Gate {
  std::string privilege;
  Principals holders;
};

/// One for each folder above the object.
std::vector<Gate> gates_of(ObjectChain chain) {
  std::vector<Gate> gates;
  for (size_t level = 0; level + 1 < chain.size(); ++level) {
    const char* use = level == 0 ? "USE CATALOG" : "USE SCHEMA";
    Gate& gate = gates.emplace_back(fmt("{} on {}", use, full_name(chain[level]->name)));
    for (const Holding& holding : holdings_on(chain.first(level + 1))) {
      if (holding.privilege == use) gate.holders.insert(ascii_lower(holding.holder));
    }
  }
  return gates;
}

std::vector<std::string> missing_for(const Principals& acting_as, const Holding& holding,
                                     std::span<const Gate> gates) {
  std::vector<std::string> missing;
  // Whoever manages a folder can pass its gate and those below.
  for (const Gate& gate : holding.privilege == "MANAGE" ? gates.first(holding.level) : gates) {
    const auto passes = [&](const std::string& name) { return gate.holders.contains(name); };
    if (std::ranges::none_of(acting_as, passes)) missing.push_back(gate.privilege);
  }
  return missing;
}

Principals named_along(ObjectChain chain, const Membership& membership) {
  Principals named;
  for (const CatalogObject* link : chain) {
    if (!link->owner.empty()) named.insert(link->owner);
    for (const auto& [holder, held] : link->grants.value_or(DirectGrants())) named.insert(holder);
  }
  for (const std::string& name : Principals(named)) named.merge(membership.members_of(name));
  return named;
}

}  // namespace

Membership::Membership(const Directory& directory) : directory_(directory) {
  for (const auto& [group, members] : directory.members) {
    members_[ascii_lower(group)] = members;
    for (const std::string& each : members) groups_[ascii_lower(each)].insert(ascii_lower(group));
  }
  for (const std::string& group : directory.viewer_groups)
    groups_[ascii_lower(directory.viewer)].insert(ascii_lower(group));
}

Principals Membership::acting_as(const std::string& principal) const {
  Principals names = reachable(groups_, principal);
  names.insert({ascii_lower(principal), everyone});
  return names;
}

Principals Membership::members_of(const std::string& group) const {
  return reachable(members_, group);
}

bool Membership::hides_members(const std::string& principal) const {
  const bool is_application_id = principal.size() == 36 && std::ranges::count(principal, '-') == 4;
  return !principal.contains('@') && !is_application_id && principal != everyone &&
         principal != "System user" && !members_.contains(ascii_lower(principal));
}

bool Membership::sees_all_grants(const CatalogObject& catalog) const {
  if (!catalog.grants || directory_.viewer.empty()) return false;
  const Principals viewer = acting_as(directory_.viewer);
  return viewer.contains(ascii_lower(catalog.owner)) ||
         viewer.contains(ascii_lower(directory_.metastore_owner));
}

std::vector<EffectiveGrant> effective_grants(ObjectChain chain, const Membership& membership,
                                             const std::string& principal) {
  WEIR_ASSERT(!chain.empty() && chain.front()->kind == ObjectKind::catalog);
  const CatalogObject& object = *chain.back();
  const std::vector<Holding> holdings = holdings_on(chain);
  const std::vector<Gate> gates = gates_of(chain);
  std::vector<EffectiveGrant> grants;
  for (const std::string& who :
       principal.empty() ? named_along(chain, membership) : Principals{principal}) {
    const Principals acting_as = membership.acting_as(who);
    for (const Holding& holding : holdings) {
      if (!acting_as.contains(ascii_lower(holding.holder))) continue;
      const bool is_own = equal_ignoring_case(who, holding.holder);
      std::vector<std::string> missing = missing_for(acting_as, holding, gates);
      // What everyone holds is repeated only for those who, unlike everyone, can use it.
      if (principal.empty() && !is_own && holding.holder == everyone &&
          (!missing.empty() || missing_for({everyone}, holding, gates).empty()))
        continue;
      const CatalogObject& link = *chain[holding.level];
      grants.push_back({who, holding.privilege, full_name(object.name), object.kind, holding.source,
                        &link == &object ? "" : full_name(link.name), is_own ? "" : holding.holder,
                        std::move(missing)});
    }
  }
  return grants;
}

}  // namespace weir::mirror
