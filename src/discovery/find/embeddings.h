#pragma once

#include <optional>
#include <string>

#include "access/context.h"
#include "search/meanings.h"

// Both use the `embeddingModel` of the install's AI secret, and do nothing where it has none.
namespace weir::discovery {

/// Embeds the mirror's objects that are new or changed. After a failure, a later call carries on.
Status embed_mirror(const access::Context& context, const std::string& secret);

Result<std::optional<search::Meaning>> meaning_of(const access::Context& context,
                                                  const std::string& query);

}  // namespace weir::discovery
