#pragma once

#include <functional>

#include "destinations/objectstore/observation.h"
#include "destinations/objectstore/table_site.h"

// Takes up a table that exists, and keeps the pipeline's record in step with its commits.
namespace weir::destinations {

/// The record's entry for `table`, which the definition names.
CatalogEntry entry_for(const TableSite& site, const iceberg::Table& table);

/// Fails unless `table`, which was found at the prefix, is the pipeline's own.
Result<OpenTable> existing_by_path(TableSite& site, iceberg::Table table);

/// Has `change` make a commit that loads nothing to the pipeline's own, existing table. Records
/// that commit, and says where the table then is.
Result<pipeline::TableRef> change_own_table(TableSite& site,
                                            const std::function<Status(OpenTable&)>& change);

/// Saves that `table`, which the definition names, counts as committed through the catalog from now
/// on, whether or not a commit lands.
Result<OpenTable> through_catalog(TableSite& site, iceberg::Table table);

/// Records a commit that went through the catalog.
Status remember_commit(TableSite& site, const OpenTable& table);

/// Commits new values for some of the table's properties.
Status set_properties(OpenTable& table, const TextMap& properties,
                      const Cancellation& cancellation);

/// `observe` for a caller that holds the lease and is about to commit. Where the pipeline's table
/// came to its prefix by being moved or copied, it first commits a version with its new paths.
Result<Observation> observe_in_place(TableSite& site);

/// Makes the Iceberg table at the pipeline's prefix its own, by rewriting the table's owner
/// properties. Whoever owned it before is refused from then on.
Result<pipeline::TableRef> adopt_table(TableSite& site);

}  // namespace weir::destinations
