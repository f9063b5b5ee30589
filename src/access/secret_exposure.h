#pragma once

#include <string>

#include "base/json_reader.h"

// What a caller of the API may learn of a secret.
namespace weir::access {

/// Stands for a value that is not shown. Given back, it means "as it is".
constexpr std::string_view secret_mask = "••••••••";

/// The fields with every value masked, but for those that only say where to connect.
TextMap masked(const TextMap& fields);

/// `changes` without the masks that a client gave back.
TextMap without_masks(TextMap changes);

/// Fails where the changes would send a saved credential to another address: whoever may change a
/// secret could otherwise read it, by pointing it at a server of their own. Also fails for a secret
/// that would send this machine's own credentials.
Status check_redirection(const TextMap& saved, const TextMap& changes);

}  // namespace weir::access
