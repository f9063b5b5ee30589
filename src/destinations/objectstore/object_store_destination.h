#pragma once

#include <memory>

#include "pipeline/context.h"

namespace weir::destinations {

Result<std::unique_ptr<pipeline::Destination>> open_object_store(
    const pipeline::Context& context, const pipeline::Definition& definition);

}  // namespace weir::destinations
