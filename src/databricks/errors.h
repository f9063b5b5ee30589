#pragma once

#include <optional>
#include <string>

#include "databricks/statements.h"
#include "net/http.h"

// The one place that reads Databricks' messages, to give them a kind.
namespace weir::databricks {

constexpr const char* name_the_workspace =
    "Check the secret's host. On a shared host, paste the workspace's whole URL, with its ?o= "
    "part.";

/// For an answer that is not a success, in any of the forms that workspaces use.
Error error_from(const net::Response& response);

/// For a statement that ended as FAILED.
Error statement_error(const std::string& code, const std::string& message);

/// Whether a COPY INTO failed because another statement has loaded some of its files.
bool was_overtaken(std::string_view message);

/// Whether a refusal concerns the object, and not the credentials or the way to the workspace.
bool is_about_grants(const Error& error);

/// Whether the token was refused for its scopes, and what to do then.
bool lacks_scope(const Error& error);
std::string scopes_fix();

/// Whether a statement named a view or a column that this workspace lacks, or may not read it.
bool is_not_offered(const Error& error);

/// Why the Iceberg REST endpoint refused a call.
enum class ExternalAccessCause {
  unknown,
  token_scopes,
  default_storage,
  no_external_location,
  no_external_use_schema,
  external_access_disabled,
  no_select,
  unexplained_refusal,  // A 403 that names no grant.
};

ExternalAccessCause external_access_cause(const Error& error);

/// The scopes that a refused sign-in names as more than its client has.
std::vector<std::string> unassigned_scopes(std::string_view message);

/// The grant whose absence a refusal names.
std::optional<statements::Grant> missing_grant(std::string_view message);

}  // namespace weir::databricks
