#pragma once

#include "base/json_fwd.h"

namespace weir::http {

/// The OpenAPI 3.1 document of every route in the table of operations.
Json openapi_document();

}  // namespace weir::http
