#pragma once

#include "storage/store_kind.h"

namespace weir::storage {

/// Google Cloud Storage, at gs://BUCKET/PATH, through its JSON API.
StoreKind gcs_store_kind();

}  // namespace weir::storage
