#include "databricks/errors.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "databricks/sign_in.h"

namespace weir::databricks {
namespace {

std::string one_line(std::string_view message) {
  std::string_view text = trim(message);
  // The reason may take several lines. After it come the statement's SQL, or a stack trace.
  for (const std::string_view end : {"\n== ", "\n\tat ", "\nJVM stacktrace"})
    text = trim(text.substr(0, text.find(end)));
  return std::string(first_code_points(printable(replace_all(text, "\n", " ")), 500));
}

bool has_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.contains(word); });
}

ErrorKind kind_of(const std::string& code, int status) {
  if (has_any(code, {"ALREADY_EXISTS", "ABORTED", "RESOURCE_CONFLICT"})) return ErrorKind::conflict;
  if (code == "ENDPOINT_NOT_FOUND" || code == "FEATURE_DISABLED" || status == 501)
    return ErrorKind::unsupported;
  if (has_any(code, {"DOES_NOT_EXIST", "NOT_FOUND"}) || status == 404) return ErrorKind::not_found;
  if (code == "PERMISSION_DENIED" || status == 401 || status == 403) return ErrorKind::denied;
  if (status == 409) return ErrorKind::conflict;
  return status == 429 || status >= 500 ? ErrorKind::unavailable : ErrorKind::invalid;
}

/// For a refusal that no grant would mend.
std::string sign_in_fix(int status, const std::string& message) {
  if (has_any(message, {"required scopes", "has scope(s)"})) return scopes_fix();
  if (status == 403 && message.contains("entitlement"))
    return "Have a workspace admin give the secret's identity Databricks SQL access.";
  if (status == 403 && has_any(message, {"IP ACL", "IP access list"}))
    return "Have an admin add this machine's address to the workspace's IP access list.";
  if (status == 401 || (status == 403 && has_any(message, {"Invalid access token", "Invalid Token",
                                                           "Token is expired"})))
    return "Check the secret's token, or its clientId and clientSecret.";
  return "";
}

}  // namespace

std::string scopes_fix() {
  return fmt("Put a token or OAuth secret that has the scopes {}, in full, in the secret.",
             listed({api_scopes.begin(), api_scopes.end()}));
}

bool lacks_scope(const Error& error) { return error.fix == scopes_fix(); }

bool is_about_grants(const Error& error) {
  return error.kind == ErrorKind::denied && error.fix.empty();
}

bool is_not_offered(const Error& error) {
  return is_about_grants(error) || error.kind == ErrorKind::not_found ||
         error.kind == ErrorKind::unsupported || lacks_scope(error) ||
         (error.kind == ErrorKind::invalid && error.message.contains("[UNRESOLVED_COLUMN"));
}

ExternalAccessCause external_access_cause(const Error& error) {
  using enum ExternalAccessCause;
  // Only the server's words count, and not the names that come before them.
  const size_t answer = error.message.find("HTTP ");
  if (answer == std::string::npos) return unknown;
  const std::string said = replace_all(ascii_lower(error.message.substr(answer)), "_", " ");
  if (has_any(said, {"required scopes", "has scope(s)"})) return token_scopes;
  if (has_any(said, {"default storage", "db storage", "dbfs"})) return default_storage;
  if (said.contains("external location")) return no_external_location;
  if (said.contains("external use schema")) return no_external_use_schema;
  if (has_any(said, {"external data access", "external access"})) return external_access_disabled;
  if (said.contains("select on table")) return no_select;
  return said.contains("http 403") && !said.contains("does not have") ? unexplained_refusal
                                                                      : unknown;
}

std::vector<std::string> unassigned_scopes(std::string_view message) {
  // "Scopes 'sql files' are not assigned to the client"
  constexpr std::string_view lead = "Scopes '";
  const size_t start = message.find(lead);
  const size_t end = message.find("' are not assigned", start);
  if (end == std::string_view::npos) return {};
  const std::string_view names = message.substr(start + lead.size(), end - start - lead.size());
  return split(replace_all(names, ",", " "), ' ');
}

Error error_from(const net::Response& response) {
  if (response.status >= 300 && response.status < 400) {
    const auto target = response.headers.find("location");
    const bool is_private =
        target != response.headers.end() && target->second.contains("private-link");
    return {
        ErrorKind::denied, fmt("Databricks answered with a redirect (HTTP {})", response.status),
        is_private ? "The workspace takes only private connections; run Weir inside its network."
                   : name_the_workspace};
  }
  std::string code;
  std::string message = trim(response.body).starts_with('<') ? "a web page" : response.body;
  if (const auto body = JsonReader::parse(response.body); body && body->is_object()) {
    code = (*body)["error_code"].text_or("");
    for (const char* key : {"error", "detail", "message"}) {
      if ((*body)[key].is_text()) message = (*body)[key].text();
    }
  }
  Error error{kind_of(code, response.status),
              fmt("HTTP {}{}{}: {}", response.status, code.empty() ? "" : " ", printable(code),
                  one_line(message))};
  if (error.kind == ErrorKind::denied) error.fix = sign_in_fix(response.status, message);
  if (message.contains("Unable to load OAuth Config")) error.fix = name_the_workspace;
  if (error.kind == ErrorKind::unavailable) error.fix = "Try again later.";
  return error;
}

bool was_overtaken(std::string_view message) {
  return message.contains("[COPY_INTO_DUPLICATED_FILES_COPY_NOT_ALLOWED");
}

Error statement_error(const std::string& code, const std::string& message) {
  const std::string line = one_line(message);
  if (has_any(line, {"INSUFFICIENT_PERMISSIONS", "PERMISSION_DENIED", "42501"}))
    return {ErrorKind::denied, line};
  if (line.contains("[OP_NOT_SUPPORTED_READ_ONLY]")) return {ErrorKind::denied, line, scopes_fix()};
  if (was_overtaken(line) ||
      has_any(line, {"[DELTA_CONCURRENT_", "[DELTA_METADATA_CHANGED", "[DELTA_PROTOCOL_CHANGED"}))
    return {ErrorKind::conflict, line, "Try again."};
  if (has_any(line, {"_NOT_FOUND]", "NO_SUCH_CATALOG"})) return {ErrorKind::not_found, line};
  if (has_any(line, {"returned too much data", "Inline byte limit exceeded"}))
    return {ErrorKind::too_large, line, "Ask for less at a time."};
  if (has_any(line, {"REQUEST_LIMIT_EXCEEDED", "RATE_LIMIT_EXCEEDED"}) ||
      has_any(code,
              {"UNAVAILABLE", "RESOURCE_EXHAUSTED", "INTERNAL_ERROR", "MAINTENANCE", "IO_ERROR"}))
    return {ErrorKind::unavailable, line, "Try again later."};
  return {ErrorKind::invalid, line};
}

std::optional<statements::Grant> missing_grant(std::string_view message) {
  // "User does not have USE SCHEMA on Schema 'c.s'."
  constexpr std::string_view lead = "does not have ";
  const size_t start = message.find(lead);
  const size_t on = message.find(" on ", start);
  const size_t open = message.find('\'', on);
  if (on == std::string_view::npos) return std::nullopt;
  std::string_view privilege = message.substr(start + lead.size(), on - start - lead.size());
  if (privilege.starts_with("permission ")) privilege.remove_prefix(11);
  if (privilege.empty() || ascii_upper(privilege) != privilege) return std::nullopt;
  if (ascii_lower(message.substr(on + 4)).starts_with("metastore"))
    return statements::Grant{std::string(privilege), "METASTORE"};
  const size_t close = message.rfind('\'');
  if (open == std::string_view::npos || close <= open) return std::nullopt;
  return statements::Grant{std::string(privilege),
                           std::string(trim(message.substr(on + 4, open - on - 4))),
                           split(message.substr(open + 1, close - open - 1), '.')};
}

}  // namespace weir::databricks
