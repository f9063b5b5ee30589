#pragma once

#include "destinations/objectstore/observation.h"
#include "pipeline/destination.h"

namespace weir::destinations {

/// Carries out the observed plan up to the point where rows can be written, saving each step before
/// the catalog sees it. A table that is created by path exists only in memory until its first
/// commit. `rows` is read through once before anything is created in a catalog or deleted.
Result<OpenTable> open_for_writing(TableSite& site, Observation& seen, RowSource& rows,
                                   pipeline::Journal& journal);

/// The pipeline's own, existing table, for a commit that loads nothing.
Result<OpenTable> open_for_maintenance(TableSite& site);

/// Saves that `table`, which the definition names, counts as committed through the catalog from now
/// on, whether or not a commit lands.
Result<OpenTable> through_catalog(TableSite& site, iceberg::Table table);

/// Records a commit that went through the catalog.
Status remember_commit(TableSite& site, const OpenTable& table);

/// Commits new values for some of the table's properties.
Status set_properties(OpenTable& table, const TextMap& properties,
                      const Cancellation& cancellation);

}  // namespace weir::destinations
