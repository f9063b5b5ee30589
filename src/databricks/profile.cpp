#include "databricks/profile.h"

#include <array>

#include "base/text.h"
#include "base/wording.h"

namespace weir::databricks {
namespace {

struct Key {
  const char* in_file;
  const char* in_secret;
  std::string_view auth_type;
};

constexpr std::array<Key, 9> keys = {
    {{"host", "host"},
     {"workspace_id", "workspaceId"},
     {"warehouse_id", "warehouse"},
     {"token", "token", "pat"},
     {"client_id", "clientId", "oauth-m2m"},
     {"client_secret", "clientSecret", "oauth-m2m"},
     {"azure_client_id", "azureClientId", "azure-client-secret"},
     {"azure_client_secret", "azureClientSecret", "azure-client-secret"},
     {"azure_tenant_id", "azureTenantId", "azure-client-secret"}}};

std::map<std::string, TextMap> parse_sections(std::string_view text) {
  std::map<std::string, TextMap> sections;
  TextMap* section = nullptr;
  for (const std::string& raw : split(replace_all(text, "\r", "\n"), '\n')) {
    const std::string_view line = trim(raw);
    const size_t separator = line.find_first_of("=:");
    if (line.starts_with('[') && line.contains(']')) {
      section = &sections[std::string(trim(line.substr(1, line.find(']') - 1)))];
    } else if (section != nullptr && separator != std::string_view::npos &&
               !line.starts_with('#') && !line.starts_with(';')) {
      (*section)[ascii_lower(trim(line.substr(0, separator)))] =
          trim(line.substr(separator + 1));  // A # is part of the value.
    }
  }
  return sections;
}

}  // namespace

Result<TextMap> read_profile(std::string_view text, const std::string& profile) {
  auto sections = parse_sections(text);
  sections.erase("__settings__");
  if (!sections.contains(profile)) {
    std::vector<std::string> names;
    names.reserve(sections.size());
    for (const auto& [name, values] : sections) names.push_back(name);
    return fail(ErrorKind::not_found, fmt("there is no profile {}", in_quotes(profile)),
                suggest_one_of(profile, names));
  }
  TextMap& values = sections[profile];
  const std::string chosen = values["auth_type"];
  TextMap fields;
  for (const Key& key : keys) {
    const bool applies = key.auth_type.empty() || chosen.empty() || key.auth_type == chosen;
    if (applies && !values[key.in_file].empty()) fields[key.in_secret] = values[key.in_file];
  }
  if (!fields.contains("azureClientId")) fields.erase("azureTenantId");
  if (fields.contains("token") || fields.contains("clientSecret") ||
      fields.contains("azureClientSecret"))
    return fields;
  return fail(
      ErrorKind::unsupported,
      fmt("the profile {} holds no token or client secret{}", in_quotes(profile),
          chosen.empty() ? "" : "; it signs in with " + in_quotes(chosen)),
      "Weir runs unattended: use a service principal's client_id and client_secret, or a token.");
}

}  // namespace weir::databricks
