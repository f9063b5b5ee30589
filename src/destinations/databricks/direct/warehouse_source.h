#pragma once

#include <memory>

#include "pipeline/source.h"

namespace weir::destinations::direct {

/// Files in a cloud's store that a Databricks pipeline's warehouse reads by itself. It refuses what
/// needs Weir to see the rows, and never changes the files.
std::unique_ptr<pipeline::Source> make_warehouse_source();

}  // namespace weir::destinations::direct
