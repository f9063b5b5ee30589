#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/table_name.h"
#include "pipeline/definition.h"
#include "state/database.h"
#include "state/migrations.h"

namespace weir::destinations {

/// A table in an Iceberg REST catalog.
struct CatalogEntry {
  pipeline::CatalogMode mode = pipeline::CatalogMode::rest;
  TableName name;
  std::string secret;
  std::string token;  // Sent as a property when the table was created.
  std::string uuid;   // Empty while the outcome of its creation is open.
  std::string location;
  std::string metadata_location;
  int64_t changed_ms = 0;
  bool is_inherited = false;  // From a deleted pipeline of the same name, and not written to since.
};

/// What Weir remembers of an object store pipeline's tables. It outlives the pipeline for as long
/// as it protects one. The functions below are its only transitions. They change this copy alone,
/// so that several can be saved in one step; those that give a bool say whether it changed.
class TableRecord {
 public:
  struct Fields {
    /// The table that runs commit to through the catalog. Saved before the first commit is sent.
    std::optional<CatalogEntry> committed;
    /// A table that the catalog was asked to create and that has not been written to.
    std::optional<CatalogEntry> created;
    std::optional<CatalogEntry> registered;
    bool registration_is_stale = false;
    /// Prefixes whose current metadata only a catalog knows. They are never written by path.
    std::vector<std::string> guarded;
    /// A prefix whose removal was begun and not finished.
    std::string erasing;
    /// A rewrite of plain files that was begun and not finished, as a `PlainIntent`.
    std::string replacement;

    std::string refused_reason;
    std::string last_error;
    std::string last_run_id;
  };

  /// The record as it is stored, and back.
  std::string serialize() const;
  static Result<TableRecord> parse(const std::string& text);

  /// An empty record where there is none.
  static Result<TableRecord> read(state::Database& database, const std::string& pipeline);
  Status save(state::Database& database, const std::string& pipeline) const;

  const Fields* operator->() const { return &fields_; }

  /// Returns whether an earlier request for that name is still open, whose token it then keeps,
  /// since that request may yet arrive.
  bool request_creation(CatalogEntry wanted, const std::string& new_token);
  void confirm_creation(CatalogEntry made);
  void drop_creation() { fields_.created.reset(); }

  /// From now on, runs commit to `entry` through its catalog. In rest mode that guards `prefix`.
  bool take_up(const CatalogEntry& entry, const std::string& prefix);
  /// Changes nothing for another table than the one taken up.
  bool note_commit(const std::string& uuid, const std::string& metadata_location);
  void forget_committed() { fields_.committed.reset(); }
  void lift_guard(const std::string& prefix) { std::erase(fields_.guarded, prefix); }

  /// `entry` is where the catalog points.
  void note_registration(CatalogEntry entry, bool is_stale);
  void mark_registration_stale() { fields_.registration_is_stale = true; }
  void drop_registration() { fields_.registered.reset(); }

  /// What the latest run met at the catalog. Both are empty where all went well.
  void note_run(const std::string& run_id, std::string refused_reason, std::string error);
  bool clear_problems();

  void begin_erasure(const std::string& prefix) { fields_.erasing = prefix; }
  /// `was_committed_there` says that the committed table's files have gone with it.
  void end_erasure(bool was_committed_there);
  void set_replacement(std::string intent) { fields_.replacement = std::move(intent); }

  /// Leaves only what protects a table from a later pipeline of the same name.
  void retire(const std::string& prefix);
  bool protects_something() const;

 private:
  Fields fields_;
};

state::Migrations table_record_migrations();

Status remove_record(state::Database& database, const std::string& pipeline);

/// Removes the records of pipelines that no longer exist, unless they protect something.
Status remove_leftover_records(state::Database& database);

/// Makes every record forget the removals that were begun and not finished.
Status forget_begun_removals(state::Database& backup);

}  // namespace weir::destinations
