#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "access/context.h"
#include "mirror/settings.h"
#include "mirror/sink/push.h"
#include "mirror/store/object_writer.h"

// A sync observes the workspace (observe.h), makes a plan for each catalog (plan.h), and applies
// the plans (apply.h). A dry run stops after the plans.
namespace weir::mirror {

struct SyncRequest {
  std::string secret;
  std::optional<MirrorSettings> settings;  // They replace the saved ones.
  bool full = false;
  bool dry_run = false;
  bool allow_mass_delete = false;
};

enum class SyncMode {
  full,
  incremental,
  gone,  // Of a catalog that is no longer listed or wanted.
};

struct CatalogReport {
  std::string name;
  SyncMode mode = SyncMode::gone;
  std::string why_full;
  bool over_rest = false;
  int64_t to_fetch = 0;
  int64_t to_remove = 0;
  /// The first few of each, as "schema.table", or "schema.name (volume)" for another kind.
  std::vector<std::string> some_to_fetch;
  std::vector<std::string> some_to_remove;
  std::optional<Error> error;
};

struct SyncReport {
  bool is_full = false;
  ChangeCounts changes;
  int64_t withheld = 0;
  std::map<ObjectKind, int64_t> objects;  // In the mirror afterwards.
  int64_t rest_requests = 0;
  int64_t sql_requests = 0;
  std::vector<CatalogReport> catalogs;
  std::optional<PushCounts> sink;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  // What is not mirrored by design, which is no cause to warn.
  std::optional<Error> failure;

  SyncOutcome outcome() const;
};

/// Brings a secret's mirror up to date, after any other sync of it has ended. It fails only where
/// it could not begin; later failures are in the report. Where the secret now signs in as another
/// identity, the mirror starts again from nothing.
Result<SyncReport> sync(const access::Context& context, const SyncRequest& request);

/// Waits for a running sync. Nothing outside Weir changes.
Status delete_mirror(const access::Context& context, const std::string& secret);

}  // namespace weir::mirror
