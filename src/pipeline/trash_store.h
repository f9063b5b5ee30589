#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/definition.h"
#include "state/database.h"
#include "state/migrations.h"

namespace weir::pipeline {

constexpr int64_t trash_life_ms = 7 * int64_t{86'400'000};

/// What one delete, reset or `deleteBeforeWrite` took from a pipeline. Its destination keeps the
/// files, under the entry's id.
struct TrashEntry {
  std::string id;
  Definition definition;
  std::string reason;   // "delete", "reset", "deleteBeforeWrite" or "restore"
  std::string memento;  // The destination's record of the table, as it was.
  int64_t trashed_ms = 0;
  int64_t files = 0;
  /// Files are on their way in or out, and some may lie on either side. A pipeline has at most one
  /// such entry, so that work which was cut short goes on in it.
  bool is_open = false;
};

state::Migrations trash_migrations();

/// The entries of the trash, with what the state knew of their runs. Changes require the pipeline's
/// lease.
class TrashStore {
 public:
  explicit TrashStore(state::Database& database) : database_(database) {}

  /// The pipeline's open entry, or else a new one.
  Result<TrashEntry> open(const Definition& definition, const std::string& reason,
                          const std::string& memento);
  Status save(const TrashEntry& entry);

  /// Releases the pipeline's runs, but for one that made `spared_snapshot`, and remembers them.
  Status take_runs(const TrashEntry& entry, const std::string& spared_snapshot = {});
  /// Remembers the versions of a definition that is about to be removed.
  Status take_versions(const TrashEntry& entry);
  /// Gives the runs back, and the versions if the pipeline has none. Removes the entry.
  Status give_back(const TrashEntry& entry);
  Status remove(const TrashEntry& entry);

  /// Newest first.
  Result<std::vector<TrashEntry>> list(const std::optional<std::string>& pipeline = {});

 private:
  state::Database& database_;
};

}  // namespace weir::pipeline
