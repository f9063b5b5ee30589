#pragma once

#include <string>
#include <vector>
#include "base/json_reader.h"
#include "pipeline/definition.h"

// The flat arguments of create_pipeline, as a definition.
namespace weir::api {

Json definition_from(const Json& arguments, const std::string& name);

/// Warns of the arguments that only the other destination has, and refuses those that would have
/// replaced rows.
Result<std::vector<std::string>> misplaced_arguments(const JsonReader& in, bool is_databricks);

/// Warns of what a pipeline lost when it was saved again.
std::vector<std::string> losses(const pipeline::Definition& before,
                                const pipeline::Definition& after);

}  // namespace weir::api
