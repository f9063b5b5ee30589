#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "databricks/metadata/queries.h"
#include "databricks/warehouse.h"
#include "model/catalog_objects.h"

namespace weir::databricks::metadata {

/// Names an object within its catalog.
struct ObjectKey {
  std::string schema;
  ObjectKind kind = ObjectKind::table;
  std::string name;

  static ObjectKey of(ObjectKind kind, const TableName& name) {
    return {name.schema, kind, name.table};
  }
  auto operator<=>(const ObjectKey&) const = default;
};

/// Tells whether an object has changed, without fetching it.
struct Stamp {
  std::string type;
  int64_t altered_ms = 0;
  /// A hash of all that information_schema says about it. It can be compared only with another
  /// that was made from the same views.
  std::optional<int64_t> digest;
};

using Stamps = std::map<ObjectKey, Stamp>;

/// By schema: the XOR of its objects' digests.
using Digests = std::map<std::string, int64_t>;

struct TagsAndGrants {
  TextMap tags;
  std::map<std::string, TextMap> column_tags;
  DirectGrants grants;
};

/// The answer to a `Survey`.
struct Inventory {
  Stamps stamps;
  Digests digests;                               // For each schema asked about.
  std::map<std::string, TagsAndGrants> folders;  // By schema, with the catalog's own under "".
};

struct TableKeys {
  std::vector<CatalogKey> keys;
  bool is_complete = true;  // False where a foreign key's parent is for the REST API to name.
};

/// The `wanted` views, without the `missing` and with their stand-ins.
ViewSet views_to_read(ViewSet wanted, ViewSet missing);

/// Reads one catalog's information_schema, with one statement a call unless Databricks finds
/// that too large. Then it is split by schemas, and a single schema by tables.
class InformationSchema {
 public:
  using Names = std::vector<std::string>;

  /// `all_schemas` are those of the catalog, wanted or not. The workspace and the warehouse must
  /// outlive it.
  InformationSchema(const Workspace& workspace, const Warehouse& warehouse, std::string catalog,
                    Names all_schemas, ViewSet views);

  Result<Inventory> survey(const Names& schemas, const Survey& survey) const;

  /// Which of its views the workspace lacks or refuses, with a statement for each. Fails where
  /// those of tables and tags cannot be read either.
  Result<ViewSet> missing_views() const;

  /// These two answer for the objects of those names in any of the schemas, or with none for all.
  Result<std::map<ObjectKey, TagsAndGrants>> tags_and_grants(const Names& schemas,
                                                             const Names& objects) const;
  Result<std::map<ObjectKey, TableKeys>> keys(const Names& schemas, const Names& tables) const;

 private:
  using Query = std::function<Sql(const Scope&)>;
  using Use = std::function<Status(const ResultRow&)>;

  Status read(const Names& schemas, const Names& objects, Scope::Kinds kinds, const Query& query,
              const Use& use) const;
  Scope scope_of(const Names& schemas, const Names& objects, Scope::Kinds kinds) const;
  Result<Names> tables_of(const std::string& schema) const;

  const Workspace* workspace_;
  const Warehouse* warehouse_;
  std::string catalog_;
  Names all_schemas_;
  ViewSet views_;
};

}  // namespace weir::databricks::metadata
