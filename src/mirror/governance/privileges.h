#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "mirror/store/records.h"

// Unity Catalog's rules for who holds what, as pure functions.
namespace weir::mirror {

/// The group of every user and service principal, whose members are listed nowhere.
constexpr const char* everyone = "account users";

/// Answers who is in which group, directly or through others. Names are matched ignoring case.
class Membership {
 public:
  /// The directory must outlive it.
  explicit Membership(const Directory& directory);

  /// In lower case: the principal, `everyone`, and each group that it is known to be in.
  std::set<std::string> acting_as(const std::string& principal) const;
  /// Empty for a user, a service principal, or a group whose members are not known.
  std::set<std::string> members_of(const std::string& group) const;

  /// Whether it is a group, by the form of its name, whose members the mirror was not shown.
  bool hides_members(const std::string& principal) const;
  const std::string& viewer() const { return directory_.viewer; }

  /// Whether Databricks shows the mirror's identity every grant in the catalog.
  bool sees_all_grants(const CatalogObject& catalog) const;

 private:
  const Directory& directory_;
  std::map<std::string, std::set<std::string>> members_;  // By the group in lower case.
  std::map<std::string, std::set<std::string>> groups_;   // By the member, all in lower case.
};

/// One way in which a principal holds a privilege on an object.
struct EffectiveGrant {
  enum class Source { grant, all_privileges, ownership };

  std::string principal, privilege, object;
  ObjectKind object_kind = ObjectKind::table;
  Source source = Source::grant;
  std::string inherited_from;  // The catalog or schema on which it is held.
  std::string via;             // The group that holds it.
  /// The USE privileges without which it has no effect, such as "USE SCHEMA on c.s".
  std::vector<std::string> missing;
  std::string column;
  std::string mask, row_filter;  // Their functions.
  WEIR_RECORD("EffectiveGrant", principal, privilege, object,
              one_of(object_kind, object_kind_choices),
              one_of(source, "grant|allPrivileges|ownership"), unless_empty(inherited_from),
              unless_empty(via), unless_empty(missing), unless_empty(column), unless_empty(mask),
              unless_empty(row_filter));
};

/// A catalog, then what lies in it down to the object in question.
using ObjectChain = std::span<const CatalogObject* const>;

/// What is held on the last of the chain: by `principal`, or where that is empty by all who are
/// named along the chain and by their members.
std::vector<EffectiveGrant> effective_grants(ObjectChain chain, const Membership& membership,
                                             const std::string& principal);

}  // namespace weir::mirror
