#pragma once

#include "pipeline/target.h"

namespace weir::destinations {

/// A Delta table that a Databricks SQL warehouse writes.
pipeline::DestinationKind databricks_kind();

}  // namespace weir::destinations
