#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "destinations/objectstore/catalog_plan.h"
#include "destinations/objectstore/table_record.h"
#include "destinations/objectstore/target.h"
#include "iceberg/catalog/path_catalog.h"
#include "iceberg/catalog/rest_catalog.h"
#include "pipeline/context.h"
#include "pipeline/destination.h"

namespace weir::destinations {

/// An object store pipeline's surroundings: its prefix, its catalog and its record. Opening one
/// makes no network call.
class TableSite {
 public:
  static Result<TableSite> open(const pipeline::Context& context,
                                const pipeline::Definition& definition);

  pipeline::Context context;
  pipeline::Definition definition;
  std::string location;  // Of the prefix.
  TableRecord record;

  const ObjectStoreTarget& target() const { return *ObjectStoreTarget::of(definition); }
  Status save() const { return record.save(context.database, definition.name); }
  /// Whether only a catalog knows the current metadata at the prefix.
  bool is_guarded() const;

  /// A plain file's name says which install and pipeline wrote it.
  std::string plain_file_start() const;
  bool is_own_plain_file(const std::string& file) const;
  /// Whether the table that was committed to in rest mode is at another prefix.
  bool has_left_committed_prefix() const;

  /// The catalog table that the definition names, with nothing observed about it yet.
  /// Requires a unityCatalog block.
  CatalogEntry wanted_table() const;

  Result<std::shared_ptr<storage::ObjectStore>> store();
  Result<std::shared_ptr<iceberg::PathCatalog>> path_catalog();
  Result<std::shared_ptr<iceberg::RestCatalog>> catalog_of(const CatalogEntry& table);

  /// The store to reach a catalog's table with. Where commits go through it, a pipeline without
  /// credentials of its own uses those that the catalog vends.
  Result<std::shared_ptr<storage::ObjectStore>> store_for(const CatalogEntry& table);

  /// Whether the secret is for Databricks' own endpoint, as opposed to a catalog with a path of its
  /// own.
  bool is_databricks(const std::string& secret) const;

  /// Whom a grant for the definition's Databricks secret must name. May ask the workspace.
  std::string principal() const;

  /// Records what happened at the catalog in the audit log.
  void audit(const std::string& action, access::Outcome outcome, const std::string& message) const;

 private:
  TableSite(pipeline::Context owner, pipeline::Definition pipeline, TableRecord saved);

  std::shared_ptr<storage::ObjectStore> store_;
  std::map<std::string, std::shared_ptr<iceberg::RestCatalog>> catalogs_;
};

/// A table, and the way to it.
struct OpenTable {
  iceberg::Table table;
  std::shared_ptr<iceberg::Catalog> catalog;
  std::shared_ptr<storage::ObjectStore> store;
  std::optional<CatalogEntry> entry;  // Set where commits go through a REST catalog.

  bool is_managed() const { return entry && entry->mode == pipeline::CatalogMode::managed; }
  pipeline::TableRef reference(std::optional<iceberg::SnapshotId> snapshot) const;
};

/// The table as a query should see it, whoever owns it; nothing where there is none yet. Where its
/// catalog is down, that is its last recorded commit, and `warnings` says so.
Result<std::optional<OpenTable>> open_for_reading(TableSite& site,
                                                  std::vector<std::string>& warnings);

}  // namespace weir::destinations
