#pragma once

#include <string>

#include "base/result.h"
#include "databricks/sql_text.h"

namespace weir::databricks {

/// A user's query, if it is one SELECT, WITH, SHOW or DESCRIBE that writes nothing. The grants of
/// the secret's identity remain the real boundary: a function in the catalog can do anything.
Result<Sql> check_read_only(const std::string& text);

}  // namespace weir::databricks
