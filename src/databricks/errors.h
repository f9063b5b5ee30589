#pragma once

#include <optional>
#include <string>

#include "databricks/statements.h"
#include "net/http.h"

// The one place that reads Databricks' messages, to give them a kind.
namespace weir::databricks {

/// For an answer that is not a success, in any of the forms that workspaces use.
Error error_from(const net::Response& response);

/// For a statement that ended as FAILED.
Error statement_error(const std::string& code, const std::string& message);

/// The grant whose absence a refusal names.
std::optional<statements::Grant> missing_grant(std::string_view message);

}  // namespace weir::databricks
