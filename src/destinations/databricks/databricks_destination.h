#pragma once

#include <memory>

#include "pipeline/context.h"
#include "pipeline/definition.h"

namespace weir::destinations {

std::unique_ptr<pipeline::Destination> open_databricks(const pipeline::Context& context,
                                                       const pipeline::Definition& definition);

}  // namespace weir::destinations
