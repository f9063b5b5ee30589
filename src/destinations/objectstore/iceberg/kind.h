#pragma once

#include "pipeline/target.h"

namespace weir::destinations {

/// An Iceberg table in a store, found by its path or through a REST catalog.
pipeline::DestinationKind iceberg_kind();

}  // namespace weir::destinations
