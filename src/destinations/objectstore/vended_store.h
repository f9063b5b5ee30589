#pragma once

#include <memory>

#include "iceberg/catalog/rest_catalog.h"
#include "model/credentials.h"
#include "storage/object_store.h"

namespace weir::destinations {

/// A store that uses the credentials which `catalog` vends for its table, and asks for new ones
/// before they expire. Null where the catalog vends none, or refuses to.
Result<std::shared_ptr<storage::ObjectStore>> vended_store(
    std::shared_ptr<iceberg::RestCatalog> catalog, S3Access access, int64_t retry_seconds);

}  // namespace weir::destinations
