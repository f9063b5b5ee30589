#pragma once

#include <string>
#include <vector>

#include "base/json_reader.h"
#include "model/credentials.h"

// What a secret's fields mean. Known fields have aliases, matched ignoring case, `_` and `-`.
namespace weir::access {

/// `saved` with `changes` applied. A change replaces the same field under any alias, an empty
/// value removes the field, and new credentials replace those of another kind.
TextMap merge_fields(TextMap saved, const TextMap& changes);

/// Advice on a secret that was just saved, such as credentials that would travel unencrypted.
std::vector<std::string> advise_on_fields(const TextMap& fields);

/// Fails where the secret lacks what a workspace needs, naming it by `secret`.
Result<WorkspaceAccess> workspace_access(const std::string& secret, const TextMap& fields);

/// With that warehouse. On a custom URL its HTTP path ends in `?o=`, which names its workspace.
WorkspaceAccess with_warehouse(WorkspaceAccess access, const std::string& warehouse);

/// "host" for "DATABRICKS_HOST". A field that Weir does not know keeps its name.
std::string usual_field_name(const std::string& name);

/// The fields under those names, without white space around their values.
TextMap by_usual_names(const TextMap& fields);

/// Whether the secret leads to a host, as those of workspaces and catalogs do.
bool has_host(const TextMap& fields);

/// Whether the secret signs in with what this machine has: its variables, files, tools or role.
bool uses_machine_identity(const TextMap& fields);

}  // namespace weir::access
