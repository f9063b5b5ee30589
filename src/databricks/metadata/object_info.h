#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/catalog_objects.h"

// Decodes the REST API's descriptions of objects. A crawl reads hundreds of megabytes of them.
namespace weir::databricks {

struct ObjectPage {
  std::vector<CatalogObject> objects;
  std::string next_token;
};

/// Both require a kind that a schema holds.
Result<ObjectPage> parse_object_page(ObjectKind kind, const std::string& body);
Result<CatalogObject> parse_object(ObjectKind kind, const std::string& body);

/// The whole text of a nested type, from a column's `type_json`. Its `type_text` cuts a long list
/// of fields short, and cannot be taken apart, since it quotes none of their names.
std::optional<std::string> nested_type_in(const std::string& type_json, bool quotes_names);

/// Orders keys by name, and spells their columns as the table does.
void tidy_keys(CatalogObject& table);

/// Ignoring case, as Databricks does; null where there is none.
CatalogColumn* find_column(CatalogObject& table, std::string_view name);

}  // namespace weir::databricks
