#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pipeline/context.h"

// Saving, resetting, deleting and adopting pipelines.
namespace weir::pipeline {

/// `given` as it is saved over `current`: it keeps the tags, provenance and learned columns that
/// it leaves out. Fails where the change would strand or mix the pipeline's data. Pure.
Result<Definition> merge_definition(const std::optional<Definition>& current, Definition given);

/// Validates and saves a new version. Makes no network call.
Result<Definition> apply_definition(const Context& context, const Definition& given,
                                    const std::string& note);

/// Removes the pipeline's data and keeps its definition.
Result<Erased> reset_pipeline(const Context& context, const std::string& name);

Result<Erased> delete_pipeline(const Context& context, const std::string& name, bool delete_data);

/// Takes over the table at the pipeline's place, creating a default pipeline if there is none.
Result<TableRef> adopt_table(const Context& context, const std::string& name);

}  // namespace weir::pipeline
