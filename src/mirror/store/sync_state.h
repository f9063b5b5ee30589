#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mirror/store/mirror.h"

namespace weir::mirror {

/// What the mirror knows of a table, volume, function or model without reading its document.
struct KnownObject {
  int64_t row = 0;
  ObjectKind kind = ObjectKind::table;
  TableName name;
  std::string type;
  Presence presence = Presence::live;
  /// Set only once it is verified: the object had this digest both before and after its fetch.
  std::optional<int64_t> digest;
  int64_t altered_ms = 0;
  int64_t seen_ms = 0;  // When the run that last fetched it began, on the server's clock.
  int64_t seen_run = 0;

  bool is_mirrored() const { return presence == Presence::live || presence == Presence::withheld; }
};

/// How far a catalog has been synced. Times are on the server's clock.
struct CatalogProgress {
  std::optional<int64_t> watermark_ms;
  int64_t reconciled_ms = 0;
  int64_t full_ms = 0;
  std::optional<int64_t> full_since_run;  // Set while a full sync is unfinished.
  int64_t missing_views = 0;              // Those that its information_schema was found to lack.
};

/// By schema. One without a digest is not known to be up to date, and must be listed.
using SavedDigests = std::map<std::string, std::optional<int64_t>>;

/// Hashes of the settings on which a sync's conclusions rest.
struct SettingsHash {
  std::string content;    // When this changes, every object is fetched again.
  std::string selection;  // When this changes, every schema is listed again.
};

struct LastRun {
  int64_t number = 0;
  SettingsHash settings;
};

/// What the syncs of one mirror remember between them. Writing requires the mirror's lease.
class SyncState {
 public:
  explicit SyncState(const Mirror& mirror)
      : database_(mirror.database()), secret_(mirror.secret()) {}

  /// Creates the mirror where there is none.
  Status save_settings(const std::string& json_text) const;
  Status save_identity(const std::string& source, const std::string& identity) const;
  Status save_directory(const Directory& directory) const;

  Result<LastRun> last_run() const;
  /// Starts run `last.number + 1`, and forgets what other settings had concluded.
  Status begin_run(const LastRun& last, const SettingsHash& settings) const;
  Status record_success(SyncOutcome outcome, const std::string& warnings) const;
  /// Also for a run that could not begin.
  Status record_failure(const std::string& message) const;

  Result<std::map<std::string, CatalogProgress>> catalogs() const;
  Status save_progress(const std::string& catalog, const CatalogProgress& progress) const;

  Result<SavedDigests> digests(const std::string& catalog) const;
  Status save_digest(const std::string& catalog, const std::string& schema,
                     std::optional<int64_t> digest) const;

  /// These two give mirrored objects: a schema's but for its models, and a catalog's models.
  Result<std::vector<KnownObject>> objects_in(const std::string& catalog,
                                              const std::string& schema) const;
  Result<std::vector<KnownObject>> models_in(const std::string& catalog) const;
  Result<std::vector<KnownObject>> objects_that_are(Presence presence,
                                                    const std::string& catalog) const;
  Result<int64_t> count_tables(const std::string& catalog) const;
  /// Whether the row is mirrored, and was not fetched by `run` under any name.
  Result<bool> is_untouched(int64_t row, int64_t run) const;

  /// Marks as verified all that a run has committed in the schema.
  Status verify(const std::string& catalog, const std::string& schema, int64_t run_number) const;
  /// Has the next sync fetch it again.
  Status invalidate(ObjectKind kind, const TableName& name) const;

  /// Drops the feed's entries from before then, and the history of objects that have none left.
  Status expire_changes(int64_t before_ms) const;

  /// Removes all that syncs have read, and revokes the feed's cursors. The settings stay.
  Status clear() const;
  /// Removes the mirror itself too.
  Status erase() const;

 private:
  Status run(const std::string& sql, state::Parameters parameters = {}) const;
  Result<std::vector<KnownObject>> known(const std::string& condition,
                                         const state::Parameters& parameters) const;

  state::Database& database_;
  std::string secret_;
};

}  // namespace weir::mirror
