#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/context.h"
#include "state/migrations.h"

namespace weir::destinations {

/// Makes no network call.
Result<std::unique_ptr<pipeline::Destination>> open_destination(
    const pipeline::Context& context, const pipeline::Definition& definition);

std::vector<state::Migrations> destination_migrations();

/// Warnings about a definition that is being saved, or an error where its destination is certain to
/// refuse it. Looks at secrets and other pipelines, and makes no network call.
Result<std::vector<std::string>> review_definition(const pipeline::Context& context,
                                                   const pipeline::Definition& definition);

}  // namespace weir::destinations
