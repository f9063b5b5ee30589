#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <functional>
#include "pipeline/context.h"
#include "pipeline/destination.h"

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

/// Has `work` look after the pipeline's table, under its lease and with its earlier runs settled.
Result<Upkeep> maintain_table(const Context& context, const std::string& name,
                              const std::function<Result<Upkeep>(Destination&)>& work);

/// Takes out of a backup every note that would have files removed. By the time that it is restored,
/// those files may hold a table's rows.
Status forget_pending_removals(state::Database& backup);

/// Takes over the table at the pipeline's place, creating a default pipeline if there is none.
Result<TableRef> adopt_table(const Context& context, const std::string& name);

}  // namespace weir::pipeline
