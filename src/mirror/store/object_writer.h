#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "mirror/store/feed.h"
#include "mirror/store/sync_state.h"
#include "search/document.h"

namespace weir::mirror {

/// An object as it was just fetched, with the stamp that was read before.
struct FetchedObject {
  CatalogObject object;
  std::optional<int64_t> digest;
  int64_t altered_ms = 0;
  /// Where tags could not be read, those in the mirror stay.
  bool has_own_tags = true;
  bool has_column_tags = true;
  bool is_verified = false;  // The digest was computed from this very document.
};

/// Feed entries, by the kind of object and of change.
using ChangeCounts = std::map<ObjectKind, std::map<ChangeKind, int64_t>>;

/// Tells one sync of a mirror from another.
struct SyncId {
  int64_t number = 0;
  int64_t server_ms = 0;  // Read before anything else, so that it can become the watermark.
};

/// Changes a mirror's objects, and keeps the feed and the search index in step. It lives for one
/// transaction, which must hold the mirror's lease and end with `finish`.
class ObjectWriter {
 public:
  static Result<ObjectWriter> begin(const Mirror& mirror, SyncId run);

  /// Writes nothing and returns false where another object has its name, since that one may yet
  /// turn up under a new name.
  Result<bool> put_if_free(const FetchedObject& fetched);

  /// Writes those that `put_if_free` refused. The holder of a name moves on if it is among them,
  /// and otherwise counts as dropped.
  Status put_displacing(const std::vector<FetchedObject>& objects);

  /// Changes only the keys, and no stamp.
  Status put_keys(const MirroredObject& mirrored, const std::vector<CatalogKey>& keys);

  /// Withholds, deletes or hides an object.
  Status remove(const KnownObject& known, Presence presence);

  /// Saves a catalog and some of its schemas. Until a sync has succeeded, a new one makes no feed
  /// entry.
  Status put_folders(const CatalogObject& catalog, const std::vector<CatalogObject>& schemas);

  /// Deletes or hides a schema or a catalog, unless it still holds something mirrored.
  Status remove_folder(const TableName& name, Presence presence);

  Result<ChangeCounts> finish();

 private:
  struct Saved {
    KnownObject known;
    std::string id;
  };
  /// Its own row, if it has one, and any other object under its name.
  struct Match {
    std::optional<Saved> own;
    std::optional<Saved> holder;
  };
  using Pending = std::map<std::string, const FetchedObject*>;  // By id.

  ObjectWriter(const Mirror& mirror, SyncId run, int64_t position, bool has_synced);

  Result<Match> match(const CatalogObject& object);
  Status displace(const FetchedObject& fetched, Pending& pending, std::set<std::string>& moving);
  Status insert(const FetchedObject& fetched);
  Status update(const FetchedObject& fetched, const Saved& saved);
  Status put_folder(const CatalogObject& folder, const std::string& saved_document);
  Status record(int64_t row, const Change& change);
  void unindex(const KnownObject& known);

  const Mirror& mirror_;
  state::Database& database_;
  SyncId run_;
  int64_t position_;
  bool has_synced_;
  int64_t time_ms_;
  ChangeCounts counts_;
  std::vector<std::string> unindexed_;
  std::map<int64_t, search::Document> indexed_;  // By row.
};

}  // namespace weir::mirror
