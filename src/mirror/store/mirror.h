#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/catalog_objects.h"
#include "model/credentials.h"
#include "state/database.h"

namespace weir::mirror {

enum class SyncOutcome { success, warning, error, unfinished };
std::string_view to_string(SyncOutcome outcome);
/// In the enum's order.
constexpr std::string_view sync_outcome_choices = "success|warning|error|unfinished";

struct MirrorStatus {
  std::string secret;
  std::optional<int64_t> succeeded_ms;  // When the last sync that missed nothing began.
  std::optional<int64_t> attempted_ms;
  SyncOutcome outcome = SyncOutcome::unfinished;  // Of the last attempt.
  std::string message;                            // Its error or warnings.
  std::string settings;                           // As JSON text.
  std::string source;    // The `source_of` the credentials that last signed in for a sync.
  std::string identity;  // A hash of their workspace and principal; empty where it is not known.

  /// False once the secret has other credentials, which may see other objects. Nothing of the
  /// mirror may be shown then, until a sync has found out whose they are.
  bool is_of(const WorkspaceAccess& access) const;
};

/// A hash of the workspace and the credentials.
std::string source_of(const WorkspaceAccess& access);

/// Ordered by secret.
Result<std::vector<MirrorStatus>> list_mirrors(state::Database& database);

enum class Presence {
  live,
  withheld,  // No longer seen, and not yet removed.
  deleted,   // This and the next keep only the object's history.
  hidden,
};

std::string_view to_string(Presence presence);
Presence parse_presence(std::string_view text);

struct MirroredObject {
  int64_t row = 0;  // Stays with the object through renames.
  CatalogObject object;
  /// False where the secret no longer sees it, and only its removal is withheld.
  bool visible = true;
};

struct CountedFolder {
  CatalogObject folder;
  int64_t tables = 0;
};

/// Up to `limit` names that come after `after`.
struct NameRange {
  std::string after;
  int64_t limit = INT32_MAX;
};

enum class Direction { upstream, downstream };

/// The kinds that a schema holds.
constexpr std::array schema_member_kinds = {ObjectKind::table, ObjectKind::volume,
                                            ObjectKind::function, ObjectKind::model};

/// "c.s.t" in lower case, as Unity Catalog keeps names. Backticks around a part are dropped.
Result<TableName> parse_table_name(std::string_view text);
/// The same for "c", "c.s" or "c.s.t".
Result<TableName> parse_object_name(std::string_view text);

/// Reads one secret's mirror. Where there is none, it is empty.
class Mirror {
 public:
  Mirror(state::Database& database, std::string secret)
      : database_(database), secret_(std::move(secret)) {}

  state::Database& database() const { return database_; }
  const std::string& secret() const { return secret_; }

  Result<std::optional<MirrorStatus>> status() const;
  /// The same, failing with `not_found` and how to make one.
  Result<MirrorStatus> required_status() const;
  /// Of the kinds that a schema holds.
  Result<std::map<ObjectKind, int64_t>> count_objects() const;
  Result<int64_t> count_tables() const;
  Result<Directory> directory() const;

  /// Of any kind.
  Result<std::optional<MirroredObject>> object(ObjectKind kind, const TableName& name) const;
  Result<std::optional<MirroredObject>> table(const TableName& name) const {
    return object(ObjectKind::table, name);
  }
  /// The visible objects of that name, in the order of their kinds.
  Result<std::vector<CatalogObject>> objects_named(const TableName& name) const;
  /// These two keep the order asked for, and leave out those that are not mirrored.
  Result<std::vector<MirroredObject>> tables(const std::vector<TableName>& names) const;
  Result<std::vector<MirroredObject>> objects_at(const std::vector<int64_t>& rows) const;
  /// Visible tables that have a foreign key to `parent`.
  Result<std::vector<MirroredObject>> children(const TableName& parent, int64_t limit) const;
  /// Of the table that has this name, or had it last. Nothing where none is remembered.
  Result<std::optional<Presence>> presence_of(const TableName& table) const;

  Result<std::vector<CountedFolder>> catalogs(const NameRange& range) const;
  Result<std::vector<CountedFolder>> schemas(const std::string& catalog,
                                             const NameRange& range) const;
  Result<std::vector<MirroredObject>> objects_in(ObjectKind kind, const TableName& schema,
                                                 const NameRange& range) const;

  /// Every object of a kind in the order of names, holding a few hundred at a time. With `tag`, it
  /// may leave out those in which nothing has a tag with that key.
  Status each_object(ObjectKind kind, const std::function<Status(const MirroredObject&)>& use,
                     const std::string& tag = {}) const;

  /// The edges into (upstream) or out of "c.s.t": those between tables, or those between columns.
  /// The far end need not be mirrored, but is never one that the secret has stopped seeing.
  Result<std::vector<CatalogEdge>> table_edges(const std::string& table, Direction direction) const;
  Result<std::vector<CatalogEdge>> column_edges(const std::string& table,
                                                Direction direction) const;

 private:
  /// `rest` follows WHERE. In it $1 is the secret, and `parameters` start at $2.
  Result<std::vector<MirroredObject>> select(const std::string& rest,
                                             state::Parameters parameters) const;
  Result<std::vector<CatalogEdge>> edges(const std::string& table, Direction direction,
                                         bool of_columns) const;

  state::Database& database_;
  std::string secret_;
};

}  // namespace weir::mirror
