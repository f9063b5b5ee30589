#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/catalog_objects.h"

// The bodies of OpenMetadata's create requests. They have no owners, which take ids from a server.
namespace weir::mirror::openmetadata {

/// `name` within OpenMetadata's rules: at most 256 characters, without `::`, `>`, `"` or a control
/// character.
std::string entity_name(std::string_view name);

/// Joins names with dots, and quotes those that hold one.
std::string qualified_name(const std::vector<std::string>& parts);

/// A tag's key is a classification, and its value a tag in it. One without a value is a tag in
/// UNITY_CATALOG_TAGS.
std::pair<std::string, std::string> classification_and_tag(const std::string& key,
                                                           const std::string& value);

Json service_request(const std::string& service);
/// A catalog is a database, and a schema a database schema.
Json folder_request(const std::string& service, const CatalogObject& folder);
Json table_request(const std::string& service, const CatalogObject& table);

}  // namespace weir::mirror::openmetadata
