#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/repeats/content.h"
#include "pipeline/run.h"
#include "state/database.h"

namespace weir::pipeline {

/// What a run does to the rows that were there before it.
enum class Replaces { nothing, partitions, everything };

/// Where a run stands in its table's history.
struct Placement {
  std::string place;
  Replaces replaces = Replaces::nothing;
  /// The position of the newest run whose rows the table showed then, or 0 for none. Those between
  /// the two had been rolled back.
  std::optional<int64_t> follows;
  /// Digests of the partitions that it wrote to. Empty where they are not known.
  std::vector<std::string> partitions;
};

/// A run that changed its table, and has not been released.
struct Landing {
  int64_t position = 0;  // Grows from run to run.
  std::string run_id;
  int64_t definition_version = 0;
  std::string mode;  // Empty where only the table's history told of the run.
  int64_t started_ms = 0;
  Written written;
  bool has_rejects = false;
  /// Nothing where its files were not recorded: by 0.1.0, or in a load that a warehouse read.
  std::optional<Placement> placement;
};

/// A file whose rows a run loads.
struct LoadedFile {
  std::string content;  // Its fingerprint, with the values of its folders.
  std::string name;
  FilePart part;
  int64_t file_count = 1;  // More for an archive.
  int64_t position = 0;    // Of the run, once it has landed.
  std::string location;    // Its own or its archive's. Empty where it has none, like an upload.
  /// As its store listed it, or empty for unknown. Nothing for a file inside an archive.
  std::optional<std::string> version;
  bool is_named = false;  // Every row that the table has from this location names it.
  bool replaces = false;  // Its run took the earlier rows from this location out.

  bool has_fingerprint(const std::string& fingerprint) const {
    return without_folder_values(content) == fingerprint;
  }

  /// A warehouse's run saves each file under several keys, of which this is one.
  bool was_read_by_warehouse() const { return content.starts_with("listed-"); }
};

struct LoadedVersion {
  std::string location;
  std::string version;
  std::string run_id;
};

/// Which files each of a pipeline's runs loaded, and into which table. A run saves that before it
/// writes, and it counts only while the run is a `Landing`, so no crash leaves the two apart.
class LandingStore {
 public:
  LandingStore(state::Database& database, const std::string& pipeline);

  /// Replaces what was saved for the run.
  Status save(const std::string& run_id, const Placement& placement,
              const std::vector<LoadedFile>& files);
  /// For a run that has landed. An overwrite has replaced these, and nothing else.
  Status save_partitions(const std::string& run_id, const std::vector<std::string>& digests,
                         Replaces replaces);
  Status remove(const std::string& run_id);
  Result<bool> knows_files_of(const std::string& run_id);

  /// The newest ones before a position, newest first.
  Result<std::vector<Landing>> before(int64_t position, int64_t limit);

  /// The files of landings that have one of these contents.
  Result<std::vector<LoadedFile>> with_contents(const std::vector<std::string>& contents);
  /// The same by their names.
  Result<std::vector<LoadedFile>> with_names(const std::vector<std::string>& names);
  /// The same by their locations, without the files inside archives.
  Result<std::vector<LoadedFile>> with_locations(const std::vector<std::string>& locations);
  /// Of every file that has a location, whether or not its run has landed.
  Result<std::vector<LoadedVersion>> versions();
  /// For files that were found to hold what they did under another version.
  Status save_versions(const std::vector<LoadedVersion>& files);

  /// The landings without a placement that have one of these fingerprints, each as if it were one
  /// file that is named by the run's source.
  Result<std::vector<LoadedFile>> with_fingerprints(const std::vector<std::string>& fingerprints);

  /// Copies what a later state of the same install has saved for runs that this one has not seen
  /// land. Their tables will show them.
  static Status copy_later(state::Database& later, state::Database& restored);

 private:
  Result<std::vector<LoadedFile>> landed_files(const char* column,
                                               const std::vector<std::string>& keys);
  Result<std::vector<LoadedFile>> select_files(const std::string& select,
                                               const std::vector<std::string>& keys);

  state::Database& database_;
  std::string pipeline_;
};

}  // namespace weir::pipeline
