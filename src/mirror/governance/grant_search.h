#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mirror/governance/privileges.h"
#include "mirror/store/mirror.h"

namespace weir::mirror {

/// Each part that is set narrows the answer.
struct GrantQuery {
  std::optional<TableName> object;  // With a tag, also what lies in it.
  std::string column;               // Of that object.
  std::string principal;
  std::string privilege;
  /// On an object, on a folder above it, or on a column.
  std::string tag_key;
  std::optional<std::string> tag_value;
  bool unmasked_only = false;  // Only SELECT on what has no column mask.
  int64_t offset = 0;
  int64_t limit = INT32_MAX;
};

struct FoundGrants {
  std::vector<EffectiveGrant> grants;  // Also those that lack a USE privilege.
  bool has_more = false;
  std::vector<std::string> partial_because;  // Whole sentences; empty for a complete answer.
};

/// Fails with `not_found` where the mirror lacks the object or the column.
Result<FoundGrants> find_grants(const Mirror& mirror, const GrantQuery& query);

/// The catalogs in which the mirror may lack grants.
Result<std::set<std::string>> catalogs_with_partial_grants(const Mirror& mirror);

}  // namespace weir::mirror
