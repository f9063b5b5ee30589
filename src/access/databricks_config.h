#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json_reader.h"

// The variables, the profiles and the order of sign-ins that Databricks' own tools share.
namespace weir::access {

/// What this machine has configured.
struct Machine {
  std::function<std::optional<std::string>(const std::string& name)> variable;
  std::function<Result<std::string>(const std::string& path)> file;

  static Machine own();
};

/// Whether this is "default" or the name of one of Databricks' ways to sign in.
bool is_auth_type(const std::string& value);

/// A secret's fields from one profile of `.databrickscfg`. A token or a client's secret is copied.
/// For any other way to sign in, the fields refer to the profile.
Result<TextMap> profile_fields(const std::string& profile, const Machine& machine = Machine::own());

/// Fills in what a secret with `authType` lacks, from the variables and then from a profile.
/// Requires the fields by their usual names. An `authType` of "default" is left out where neither
/// names one.
Result<TextMap> with_machine_config(TextMap fields, const Machine& machine);

/// The ways to sign in that such fields allow, in the order to try them. Never empty.
Result<std::vector<std::string>> sign_in_order(TextMap fields, const Machine& machine);

}  // namespace weir::access
