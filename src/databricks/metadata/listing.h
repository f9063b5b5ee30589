#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "databricks/workspace.h"
#include "model/catalog_objects.h"

// Crawls Unity Catalog through its REST API. Objects that may only be browsed are included, as
// they are in information_schema. Listed and fetched objects have neither tags nor grants.
namespace weir::databricks::metadata {

struct CatalogList {
  std::vector<CatalogObject> catalogs;
  std::string metastore_id;  // Empty where the server does not say.
};

Result<CatalogList> list_catalogs(const Workspace& workspace);
Result<std::vector<CatalogObject>> list_schemas(const Workspace& workspace,
                                                const std::string& catalog);

enum class Detail { names, everything };

/// Hands over a page of a schema's objects at a time. A listed table has no keys. For models,
/// an empty `schema` stands for the whole metastore.
Status list_objects(const Workspace& workspace, ObjectKind kind, const TableName& schema,
                    Detail detail, const std::function<Status(std::vector<CatalogObject>)>& use);

/// Nothing where it is gone or may not be seen. Requires a kind that a schema holds.
Result<std::optional<CatalogObject>> get_object(const Workspace& workspace, ObjectKind kind,
                                                const TableName& name);

enum class Visibility { visible, missing, forbidden };

Result<Visibility> visibility_of(const Workspace& workspace, ObjectKind kind,
                                 const TableName& name);

/// Of a folder, table or volume, or of a table's `column`. Nothing where it is gone, or the server
/// has no tags.
Result<std::optional<TextMap>> read_tags(const Workspace& workspace, ObjectKind kind,
                                         const TableName& name, const std::string& column = {});

/// Those that the caller may see. Nothing where it is gone, or the server shows none.
Result<std::optional<DirectGrants>> read_grants(const Workspace& workspace, ObjectKind kind,
                                                const TableName& name);

/// "USE SCHEMA" for "USE_SCHEMA".
std::string privilege_in_sql(std::string_view privilege);

/// The parts that the workspace refuses or lacks stay empty.
Result<Directory> read_directory(const Workspace& workspace);

/// The consumer with its name and owner, as far as the workspace tells them.
Result<Consumer> describe_consumer(const Workspace& workspace, Consumer consumer);

}  // namespace weir::databricks::metadata
