#include "access/databricks_config.h"

#include <algorithm>
#include <array>
#include <set>

#include "access/secret_fields.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "base/wording.h"

namespace weir::access {
namespace {

struct ConfigField {
  const char* name;
  const char* variable;
  std::string_view family;  // Fields of two families need an auth type to choose between them.
};

constexpr std::array<ConfigField, 24> config_fields = {
    {{"host", "DATABRICKS_HOST"},
     {"workspaceId", "DATABRICKS_WORKSPACE_ID"},
     {"accountId", "DATABRICKS_ACCOUNT_ID"},
     {"warehouse", "DATABRICKS_WAREHOUSE_ID"},
     {"authType", "DATABRICKS_AUTH_TYPE"},
     {"configProfile", "DATABRICKS_CONFIG_PROFILE"},
     {"discoveryUrl", "DATABRICKS_DISCOVERY_URL"},
     {"tokenAudience", "DATABRICKS_TOKEN_AUDIENCE"},
     {"databricksCliPath", "DATABRICKS_CLI_PATH"},
     {"azureAuthority", "AZURE_AUTHORITY_HOST"},
     {"scope", ""},
     {"token", "DATABRICKS_TOKEN", "pat"},
     {"metadataServiceUrl", "DATABRICKS_METADATA_SERVICE_URL", "metadata-service"},
     {"clientId", "DATABRICKS_CLIENT_ID", "oauth"},
     {"clientSecret", "DATABRICKS_CLIENT_SECRET", "oauth"},
     {"oidcTokenEnv", "DATABRICKS_OIDC_TOKEN_ENV", "env-oidc"},
     {"oidcTokenFilepath", "DATABRICKS_OIDC_TOKEN_FILE", "file-oidc"},
     {"azureClientId", "ARM_CLIENT_ID", "azure"},
     {"azureClientSecret", "ARM_CLIENT_SECRET", "azure"},
     {"azureTenantId", "ARM_TENANT_ID", "azure"},
     {"azureUseMsi", "ARM_USE_MSI", "azure"},
     {"azureWorkspaceResourceId", "DATABRICKS_AZURE_RESOURCE_ID", "azure"},
     {"googleCredentials", "GOOGLE_CREDENTIALS", "google"},
     {"googleServiceAccount", "DATABRICKS_GOOGLE_SERVICE_ACCOUNT", "google"}}};

struct AuthType {
  std::string name;
  std::vector<std::string> needs;  // Fields, and in capitals variables.
};

/// In the order of databricks-sdk-py, which has no azure-msi.
const std::vector<AuthType>& auth_types() {
  const std::string github_token = "ACTIONS_ID_TOKEN_REQUEST_TOKEN";
  const std::string github_url = "ACTIONS_ID_TOKEN_REQUEST_URL";
  static const std::vector<AuthType> types = {
      {"pat", {"token"}},
      {"metadata-service", {"metadataServiceUrl"}},
      {"oauth-m2m", {"clientId", "clientSecret"}},
      {"env-oidc", {"DATABRICKS_OIDC_TOKEN"}},
      {"file-oidc", {"oidcTokenFilepath"}},
      {"github-oidc", {"clientId", github_token, github_url}},
      {"azure-client-secret", {"azureClientId", "azureClientSecret"}},
      {"github-oidc-azure", {"azureClientId", github_token, github_url}},
      {"azure-msi"},
      {"azure-cli"},
      {"azure-devops-oidc",
       {"clientId", "SYSTEM_ACCESSTOKEN", "SYSTEM_TEAMFOUNDATIONCOLLECTIONURI",
        "SYSTEM_TEAMPROJECTID", "SYSTEM_PLANID", "SYSTEM_JOBID", "SYSTEM_HOSTTYPE"}},
      {"external-browser"},
      {"databricks-cli"},
      {"google-credentials", {"googleCredentials"}},
      {"google-id", {"googleServiceAccount"}}};
  return types;
}

std::vector<std::string> missing_for(const AuthType& type, TextMap& fields,
                                     const Machine& machine) {
  std::vector<std::string> missing = type.needs;
  if (type.name == "env-oidc" && !fields["oidcTokenEnv"].empty())
    missing = {fields["oidcTokenEnv"]};
  std::erase_if(missing, [&](const std::string& need) {
    const bool is_variable = type.name == "env-oidc" || need == ascii_upper(need);
    return is_variable ? machine.variable(need).has_value() : !fields[need].empty();
  });
  return missing;
}

/// Whether a way that has all it needs is tried without being named.
bool is_tried_unasked(const std::string& type, TextMap& fields) {
  if (type == "azure-msi")
    return fields["azureUseMsi"] == "1" || equal_ignoring_case(fields["azureUseMsi"], "true");
  if (type != "azure-cli") return type != "external-browser";
  return fields["host"].contains(".azuredatabricks.net") ||
         fields["host"].contains(".databricks.azure.") ||
         !fields["azureWorkspaceResourceId"].empty();
}

std::set<std::string> families_in(TextMap fields) {
  std::set<std::string> families;
  for (const ConfigField& field : config_fields) {
    if (!field.family.empty() && !fields[field.name].empty()) families.emplace(field.family);
  }
  return families;
}

using Profiles = std::map<std::string, TextMap>;

Profiles parse_sections(std::string_view text) {
  Profiles sections;
  TextMap* section = nullptr;
  for (const std::string& raw : split(replace_all(text, "\r", "\n"), '\n')) {
    const std::string_view line = trim(raw);
    const size_t separator = line.find_first_of("=:");
    if (line.starts_with('[') && line.contains(']')) {
      section = &sections[std::string(trim(line.substr(1, line.find(']') - 1)))];
    } else if (section != nullptr && separator != std::string_view::npos &&
               !line.starts_with('#') && !line.starts_with(';')) {
      (*section)[usual_field_name(ascii_lower(trim(line.substr(0, separator))))] =
          trim(line.substr(separator + 1));  // A # is part of the value.
    }
  }
  return sections;
}

/// Without a `name` it is the default profile, which need not exist. A profile inherits nothing
/// from DEFAULT.
Result<TextMap> read_profile(std::string name, const Machine& machine) {
  const std::string home = machine.variable("HOME").value_or("~");
  std::string path = machine.variable("DATABRICKS_CONFIG_FILE").value_or("~/.databrickscfg");
  if (path.starts_with("~/")) path.replace(0, 1, home);
  const auto text = machine.file(path);
  if (!text && name.empty()) return TextMap();
  Profiles profiles = parse_sections(WEIR_TRY(within(path, decode_text(WEIR_TRY(text)))));
  if (name.empty()) name = profiles["__settings__"]["default_profile"];
  profiles.erase("__settings__");
  if (name.empty()) return profiles["DEFAULT"];
  if (profiles.contains(name)) {
    profiles[name]["configProfile"] = name;
    return profiles[name];
  }
  std::vector<std::string> names;
  names.reserve(profiles.size());
  for (const auto& [other, values] : profiles) names.push_back(other);
  return fail(ErrorKind::not_found, fmt("{}: there is no profile {}", path, in_quotes(name)),
              suggest_one_of(name, names));
}

}  // namespace

Machine Machine::own() { return {environment_variable, read_file}; }

bool is_auth_type(const std::string& value) {
  return value == "default" || std::ranges::contains(auth_types(), value, &AuthType::name);
}

Result<TextMap> profile_fields(const std::string& profile, const Machine& machine) {
  TextMap values = WEIR_TRY(read_profile(profile, machine));
  TextMap fields;
  const auto copy = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (!values[name].empty()) fields[name] = values[name];
    }
  };
  copy({"host", "workspaceId", "warehouse"});
  const size_t plain = fields.size();
  for (const AuthType& type : std::vector<AuthType>{
           {"pat", {"token"}},
           {"oauth-m2m", {"clientId", "clientSecret"}},
           {"azure-client-secret", {"azureClientId", "azureClientSecret", "azureTenantId"}}}) {
    const bool applies = values["authType"].empty() || values["authType"] == type.name;
    if (applies && missing_for(type, values, machine).empty()) copy(type.needs);
  }
  if (fields.size() > plain) return fields;
  fields["authType"] = values["authType"].empty() ? "default" : values["authType"];
  fields["configProfile"] = profile;
  return fields;
}

Result<TextMap> with_machine_config(TextMap fields, const Machine& machine) {
  if (fields["authType"] == "default") fields.erase("authType");
  const auto fill = [&](const char* name, const std::string& value) {
    if (!value.empty()) fields.emplace(name, value);
  };
  for (const ConfigField& field : config_fields)
    fill(field.name, machine.variable(field.variable).value_or(""));
  // A profile that nobody named is not mixed with a host or credentials from elsewhere.
  const bool is_named = fields.contains("configProfile");
  if (is_named || (!fields.contains("host") && families_in(fields).empty())) {
    TextMap profile = WEIR_TRY(read_profile(is_named ? fields["configProfile"] : "", machine));
    for (const ConfigField& field : config_fields) fill(field.name, profile[field.name]);
  }
  if (const auto scope = fields.find("scope"); scope != fields.end())
    scope->second = replace_all(replace_all(scope->second, ", ", " "), ",", " ");
  if (const auto key = fields.find("googleCredentials");
      key != fields.end() && !key->second.starts_with('{'))
    key->second = machine.file(key->second).value_or(key->second);
  return fields;
}

Result<std::vector<std::string>> sign_in_order(TextMap fields, const Machine& machine) {
  const std::string chosen = fields["authType"];
  if (const auto families = families_in(fields); chosen.empty() && families.size() > 1) {
    return fail(ErrorKind::invalid,
                fmt("there are credentials for several ways to sign in: {}",
                    listed({families.begin(), families.end()})),
                "Choose one with the field authType, or with DATABRICKS_AUTH_TYPE.");
  }
  std::vector<std::string> order;
  std::vector<std::string> names = {"default"};
  for (const AuthType& type : auth_types()) {
    const std::vector<std::string> missing = missing_for(type, fields, machine);
    if (type.name == chosen && !missing.empty()) {
      return fail(ErrorKind::invalid, fmt("authType {} lacks {}", chosen, listed(missing)),
                  "Set what is missing in the secret, in its variable or in the profile.");
    }
    if (chosen.empty() ? missing.empty() && is_tried_unasked(type.name, fields)
                       : type.name == chosen)
      order.push_back(type.name);
    names.push_back(type.name);
  }
  if (!order.empty()) return order;
  return fail(ErrorKind::invalid, fmt("{} is not an authType", in_quotes(chosen)),
              suggest_one_of(chosen, names));
}

}  // namespace weir::access
