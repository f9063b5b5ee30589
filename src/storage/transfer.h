#pragma once

#include <string>

#include "base/cancellation.h"
#include "storage/object_store.h"

namespace weir::storage {

/// Copies an object to a new one, a piece at a time.
Status copy_object(ObjectStore& from, const std::string& source, ObjectStore& to,
                   const std::string& target, const Cancellation& cancellation);

}  // namespace weir::storage
