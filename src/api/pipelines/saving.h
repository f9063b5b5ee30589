#pragma once

#include <string>

#include "api/call.h"
#include "pipeline/definition.h"

namespace weir::api {

/// Saves the definition as the next version, if the caller may have all that it reaches: its name
/// and labels, its secrets, a program, another pipeline's folder, the server's own cloud
/// credentials. Requires a transaction.
Result<Reply> save_definition(const Call& call, std::string_view capability,
                              const pipeline::Definition& given, const std::string& note);

/// For a call that would make a pipeline of that name without giving a definition.
Status require_new_pipeline(const Call& call, const std::string& name);

constexpr const char* saved_shape =
    "SavedPipeline{pipeline: string, version: integer, warnings: string[], codegenScripts: any[]}";

/// The secrets that a definition names.
std::vector<std::string> secrets_of(const pipeline::Definition& definition);

}  // namespace weir::api
