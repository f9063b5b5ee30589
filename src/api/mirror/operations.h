#pragma once

#include <optional>
#include <vector>

#include "api/operation.h"
#include "mirror/store/mirror.h"

namespace weir::api {

std::vector<Operation> sync_operations();
std::vector<Operation> mirror_feed_operations();
std::vector<Operation> mirror_listing_operations();

/// The positional name of a mirror's secret.
Parameter mirror_parameter();

/// The mirror that it names. Fails with `not_found` where that secret has none, and with `conflict`
/// where the secret has other credentials than those that filled it.
Result<mirror::Mirror> mirror_of(const Call& call);

/// False where the secret has been given other credentials since the mirror's last sync.
bool has_same_credentials(const Call& call, const mirror::MirrorStatus& status);

/// The call's `kind`, which must be among `object_kind_names`.
std::optional<ObjectKind> kind_of(const Call& call);

/// "key=value, key", for people.
std::string tag_list(const TextMap& tags);

Parameter page_limit_parameter();

/// The call's `limit`, within what one reply may hold.
int64_t page_limit(const Call& call);

}  // namespace weir::api
