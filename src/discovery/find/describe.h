#pragma once

#include <optional>
#include <string>
#include <vector>

#include "discovery/find/ownership.h"
#include "mirror/store/feed.h"
#include "search/search.h"

namespace weir::discovery {

/// The edges on one side of a table.
struct Flows {
  std::vector<CatalogEdge> tables;
  std::vector<CatalogEdge> columns;
};

struct Description {
  CatalogObject table;
  std::string secret;
  std::optional<pipeline::Definition> owner;
  bool is_mirrored = false;  // Otherwise it has no more than the table, without columns' tags.
  std::optional<int64_t> synced_ms;
  bool is_stale = false;
  std::vector<search::Join> referenced_by;
  Flows upstream;
  Flows downstream;
  std::vector<mirror::Change> changes;  // Newest first.
};

/// The most tables that refer to it, and the most changes, that are read.
constexpr int64_t most_referrers = 50;
constexpr int64_t most_recent_changes = 10;

/// From a mirror that has the table, or else from the REST API, which wakes no warehouse. Without
/// `secret`, all the asker's are tried. It reads one more referrer and change than the most.
Result<Description> describe(const pipeline::Context& context, const Clearance& clearance,
                             const TableName& name, const std::optional<std::string>& secret);

}  // namespace weir::discovery
