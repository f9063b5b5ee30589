#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pipeline/repeats/held_files.h"
#include "storage/object_store.h"
#include "taps/extractor.h"
#include "taps/files/files_block.h"

namespace weir::taps {

struct ListedFile {
  std::string name;  // Its path, or its location in a cloud.
  storage::ObjectInfo object;
  FollowedFile::State state = FollowedFile::State::waiting;
  std::string reason;
  bool is_due = true;  // A run is to open it.
};

/// A tap's files, set against what its table holds. It is made without opening any of them.
///
/// That a file was loaded is saved with its run, so it counts only while that run stands. Why a
/// file was opened and not loaded is a note of the tap's. A note only spares opening the file
/// again, and lapses when the file, the tap, the pipeline or the table's version of the file
/// changes.
class Inventory {
 public:
  /// The arguments must outlive the result.
  static Result<std::unique_ptr<Inventory>> take(const pipeline::Context& context, const Tap& tap,
                                                 const FilesBlock& block);

  Inventory(const pipeline::Context& context, const Tap& tap, const FilesBlock& block)
      : context_(context), tap_(tap), block_(block) {}

  storage::ObjectStore& store() const { return *store_; }
  /// That of a new pipeline, where there is none.
  const pipeline::Definition& definition() const { return definition_; }

  /// Those that the table does not hold as they are now, in the order in which they are applied.
  const std::vector<ListedFile>& unloaded() const { return unloaded_; }
  /// Any one, by its name or its path inside the location.
  Result<ListedFile> find(const std::string& given) const;
  /// Those above, and then the loaded ones by name, also if they have since been removed.
  std::vector<FollowedFile> all() const;

  /// The versions that the table holds of these files.
  Result<std::map<std::string, pipeline::Held>> held(const std::vector<std::string>& names) const;

  /// Saves the state of each. With `is_due` it is only shown, and the next run opens the file
  /// again.
  Status note(const std::vector<ListedFile>& files, bool has_landed_rows);
  Status drop_lapsed_notes();

 private:
  struct Loaded {
    std::string version;
    const pipeline::Landing* by = nullptr;
  };
  struct Note {
    std::string version;
    std::string basis;
    FollowedFile::State state{};
    std::string reason;
  };

  Status read_table();
  Status read_notes();
  Status sort_out();
  std::string basis_of(const std::string& name) const;
  static std::string_view name_of(const storage::ObjectInfo& object);

  const pipeline::Context& context_;
  const Tap& tap_;
  const FilesBlock& block_;
  std::shared_ptr<storage::ObjectStore> store_;
  std::vector<storage::ObjectInfo> objects_;
  pipeline::Definition definition_;
  bool has_table_ = false;
  std::map<int64_t, pipeline::Standing> standing_;
  std::unordered_map<std::string, Loaded> loaded_;
  std::map<std::string, Note> notes_;  // After `sort_out`, those that have lapsed.
  std::vector<ListedFile> unloaded_;
};

}  // namespace weir::taps
