#pragma once

#include <functional>

#include "destinations/objectstore/table_site.h"
#include "iceberg/table/rewrite.h"

namespace weir::destinations {

/// Commits, as one snapshot in `schema`, the files that `rewrite` writes in place of others. The
/// table's rows stay the same. Nothing is committed where the rewrite removes nothing.
/// Returns that snapshot, which lives in `table`, or null.
Result<const iceberg::Snapshot*> commit_rewrite(
    TableSite& site, OpenTable& table, const iceberg::Schema& schema,
    const std::function<Result<iceberg::Rewrite>(iceberg::WriteTarget&)>& rewrite);

/// The table's partitions with the types of `schema`, which may have widened their columns.
Result<iceberg::BoundSpec> spec_for(const iceberg::TableMetadata& table,
                                    const iceberg::Schema& schema);

/// Passes a rewrite's progress on to whoever follows the work.
iceberg::Progress progress_of(const TableSite& site);

}  // namespace weir::destinations
