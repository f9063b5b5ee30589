#pragma once

#include <memory>

#include "destinations/databricks/connection.h"
#include "destinations/databricks/load_plan.h"
#include "pipeline/changes/row_editor.h"

namespace weir::destinations {

/// Requires a table that was found. The arguments must outlive it.
std::unique_ptr<pipeline::RowEditor> make_databricks_editor(const pipeline::Context& context,
                                                            const pipeline::Definition& definition,
                                                            const Connection& connection,
                                                            const Found& found);

}  // namespace weir::destinations
