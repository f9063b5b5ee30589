#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace weir {

/// A field that a secret may have.
struct SecretField {
  std::string name;
  std::string aliases;  // Separated by spaces.
  /// The kind of credentials that it belongs to. Setting it removes the fields of other kinds.
  std::string sign_in;
  /// The field whose value this one is only good with. Setting that one removes this one.
  std::string goes_with;
};

/// How to reach a store. Only the store's own folder knows what the fields mean.
struct StoreCredentials {
  /// The secret that the fields came from. Without one, the cloud's default credentials are used.
  std::string secret;
  /// By their usual names. Every cloud's store takes `endpoint`.
  std::map<std::string, std::string> fields;
  /// Where set, gives the fields that sign in, and is asked before each request, from any thread.
  std::function<std::map<std::string, std::string>()> renewed;
  int64_t retry_seconds = 60;
};

/// The OAuth client-credentials grant.
struct OAuthClient {
  std::string token_url;
  std::string id;
  std::string secret;
  std::string scope;
  std::string resource;  // Set for Entra, which also wants the client named in the form.
};

/// A Databricks workspace, or any other server with an Iceberg REST catalog.
struct WorkspaceAccess {
  std::string base_url;  // Scheme, host and port.
  std::string workspace_id;
  std::string token;
  std::optional<OAuthClient> oauth;  // Wins over the token. With neither, nothing is sent.
  std::string warehouse;             // As the user gave it: an id, an HTTP path or a JDBC URL.
  std::optional<std::string> iceberg_path;
  std::optional<std::string> iceberg_prefix;
  std::string iceberg_warehouse;
  std::map<std::string, std::string> fields;  // All of the secret's, by their usual names.
  /// Other ways to sign in, by Databricks' names and in the order to try them. Only set where there
  /// is neither a token nor an OAuth client.
  std::vector<std::string> sign_ins;
};

/// The application id of Azure Databricks, which its Entra tokens are for.
constexpr const char* azure_databricks_resource = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d";

struct AzureCloud {
  std::string authority;   // Where tokens come from.
  std::string management;  // The resource of a token for Azure's own API.
};

/// The Azure cloud that the workspace at this origin is in.
inline AzureCloud azure_cloud_of(const std::string& base_url) {
  if (base_url.ends_with(".databricks.azure.us"))
    return {"https://login.microsoftonline.us", "https://management.core.usgovcloudapi.net/"};
  if (base_url.ends_with(".databricks.azure.cn"))
    return {"https://login.chinacloudapi.cn", "https://management.core.chinacloudapi.cn/"};
  return {"https://login.microsoftonline.com", "https://management.core.windows.net/"};
}

}  // namespace weir
