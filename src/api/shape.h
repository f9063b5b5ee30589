#pragma once

#include <string>
#include <string_view>

#include "base/json_fwd.h"
#include "base/result.h"

namespace weir::api {

/// The JSON Schema of a shape, which is written much like a TypeScript type:
///
///     Run{runId: string, status: 'success'|'error', rows?: integer, tags: map<string>}[]
///
/// The plain shapes are string, integer, number, boolean, null and any. `NAME{…}` defines an object
/// that any other shape may call NAME: it is added to `named`, and referred to as `prefix` + NAME.
/// An object may have further members, since releases add them.
Result<Json> schema_of(std::string_view shape, const std::string& prefix, Json& named);

struct Operation;
Result<Json> result_schema(const Operation& operation, const std::string& prefix, Json& named);

/// Every shape that the table of operations names.
Result<Json> named_schemas(const std::string& prefix);

}  // namespace weir::api
