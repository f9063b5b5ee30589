#pragma once

#include <functional>
#include <map>
#include <string>

#include "databricks/metadata/queries.h"
#include "databricks/warehouse.h"
#include "model/catalog_objects.h"

// Reads system.access. A query that Databricks finds too large is split by days, and then by
// catalogs. Without the grants, these fail with `denied` or `not_found`.
namespace weir::databricks::metadata {

struct SqlSession {
  int64_t now_ms = 0;
  std::string user;
};

Result<SqlSession> read_session(const Warehouse& warehouse);

/// When each object was last dropped, by kind and full name.
using Drops = std::map<std::pair<ObjectKind, std::string>, int64_t>;

Result<Drops> read_drops(const Warehouse& warehouse, const EventScope& scope);

/// The reads that have an end in the scope, with what they wrote. One may come more than once.
Status read_lineage(const Warehouse& warehouse, const EventScope& scope, bool of_columns,
                    const std::function<Status(CatalogReads)>& use);

/// The statements that let `principal` read these tables of system.access.
std::string access_grants(const std::vector<std::string>& tables, const std::string& principal);

}  // namespace weir::databricks::metadata
