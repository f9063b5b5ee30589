#pragma once

#include "storage/store_kind.h"

namespace weir::storage {

/// Azure Data Lake Storage, at abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH. It is reached
/// through the account's Blob API, which serves accounts with and without a hierarchical namespace.
StoreKind azure_store_kind();

}  // namespace weir::storage
