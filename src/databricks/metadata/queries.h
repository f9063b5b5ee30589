#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "databricks/sql_text.h"

// The statements that read information_schema and system.access for a mirror. Their filters on
// names and dates are plain comparisons, which are all that Databricks pushes down.
namespace weir::databricks::metadata {

/// A set of the optional views of information_schema. Mirrors store these bits.
using ViewSet = int64_t;
constexpr ViewSet tag_views = 1;
constexpr ViewSet volume_views = 2;
constexpr ViewSet function_views = 4;
constexpr ViewSet grant_views = 8;
/// `row_filters` and `column_masks`, with the column names that workspaces are seen to have, and
/// with those in Databricks' reference. At most one of the two is read.
constexpr ViewSet policy_views = 16;
constexpr ViewSet documented_policy_views = 32;

/// A part of one catalog.
struct Scope {
  enum class Kinds { all, tables, others };

  std::string catalog;
  ViewSet views = 0;
  std::vector<std::string> schemas;
  bool is_all_but = false;         // It is every schema except those.
  std::vector<std::string> names;  // Only objects of these names; all where empty.
  Kinds kinds = Kinds::all;        // Folders count among the others.
};

/// What a survey of a catalog returns.
struct Survey {
  enum class Rows {
    schema_digests,
    object_digests,
    altered_objects,  // Without digests.
  };

  Rows rows = Rows::schema_digests;
  int64_t altered_since_ms = 0;  // 0 for every object.
  bool with_folders = false;     // Also the tags and grants of the catalog and its schemas.
};

/// Whole days in UTC, both included.
struct Days {
  int64_t first = 0;
  int64_t last = 0;
};

/// Events of some catalogs of one metastore.
struct EventScope {
  std::vector<std::string> catalogs;
  std::string metastore_id;  // Empty for any.
  int64_t since_ms = 0;
  int64_t now_ms = 0;
};

namespace queries {

/// One row of the time and the user.
Sql session();

/// Rows of schema (null for the catalog's own), label, and by that label:
///
///     a kind   name, type, last_altered, digest. The type is null where only leftovers of the
///              object remain, such as its tags.
///     digest   null, null, null, the XOR of the digests of the schema's objects
///     tag      key, value
///     grant    principal, privilege
Sql survey(const Scope& scope, const Survey& survey);

/// Rows of schema, kind, name, and either "tag", key, value and column (null for the object's
/// own), or "grant", principal and privilege. Empty where the scope has no such views.
Sql tags_and_grants(const Scope& scope);

/// Rows of schema, table, constraint, position, column, whether the key is foreign, and the
/// parent's table and column, which are null unless it lies in the same schema.
Sql key_columns(const Scope& scope);

/// Rows of action, full name and time, of the objects whose drop succeeded.
Sql drops(const EventScope& scope, Days days);

/// Rows of source table, source column, target table, target column, the consumer's type and id,
/// and for one day the last time, the last user and the number of events. Without
/// `with_consumers` it names only columns that every workspace has.
Sql lineage(const EventScope& scope, Days days, bool of_columns, bool with_consumers);

}  // namespace queries
}  // namespace weir::databricks::metadata
