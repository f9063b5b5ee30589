#pragma once

#include <string>

#include "base/result.h"
#include "model/table_name.h"

namespace weir::databricks {

/// Gives an error from Databricks' Iceberg REST endpoint the fix for the prerequisite that it
/// points to: external data access, EXTERNAL USE SCHEMA, a schema off default storage, or an
/// external location that covers `location`.
Error with_external_access_fix(Error error, const TableName& table, const std::string& location);

/// Whether `host` is one of Databricks' own.
bool is_databricks_host(std::string_view host);

}  // namespace weir::databricks
