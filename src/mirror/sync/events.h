#pragma once

#include <optional>

#include "databricks/metadata/events.h"
#include "mirror/sync/sync_writer.h"
#include "mirror/sync/upstream.h"

// What a sync reads for the whole metastore, besides its objects. None of it can fail the sync: it
// warns.
namespace weir::mirror {

/// Empty without the grants, and unset where the audit log failed for another reason.
std::optional<metadata::Drops> read_audit_log(const Upstream& upstream,
                                              const metadata::EventScope& scope);

/// Mirrors the lineage of the scope's catalogs, and names its consumers. `from_the_start` reads the
/// whole period again, for the sake of events that arrived late.
void sync_lineage(const Upstream& upstream, SyncWriter& writer, metadata::EventScope scope,
                  bool from_the_start);

/// Mirrors the groups and their members.
void sync_directory(const Upstream& upstream, SyncWriter& writer);

}  // namespace weir::mirror
