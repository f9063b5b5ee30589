#pragma once

#include "storage/store_kind.h"

namespace weir::storage {

/// Amazon S3, and servers that speak its API.
StoreKind s3_store_kind();

}  // namespace weir::storage
