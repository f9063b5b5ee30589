#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/input_file.h"
#include "pipeline/repeats/table_history.h"

namespace weir::pipeline {

/// A file that a load was given, or one from inside an archive.
struct Candidate {
  formats::InputFile file;
  std::string fingerprint;
  bool is_stream = false;
  bool is_wanted = false;  // It is loaded whatever else holds the same bytes.

  bool may_be_repeat() const { return !is_stream && !is_wanted; }

  /// Equal for files that give the same rows.
  std::string content() const { return fingerprint + folder_values_suffix({file.name}); }
};

/// How a file's rows came to be in the table.
struct Held {
  LoadedFile as;
  Standing by;
};

/// The newest of `files` at each location, among those whose runs stand.
std::map<std::string, Held> latest_versions(const std::vector<LoadedFile>& files,
                                            const std::map<int64_t, Standing>& standing);

/// What `wish` comes to for a file that differs from its `earlier` version. It is never `fail`,
/// which is an error, as is a `replace` that cannot be done. A history keeps the earlier rows.
Result<OnChangedFile> action_on_change(const std::string& name, const Held& earlier,
                                       OnChangedFile wish, const Definition& definition);

/// Looks files up among those whose rows a pipeline's table holds.
class HeldFiles {
 public:
  /// The arguments must outlive this.
  HeldFiles(const Context& context, const Definition& definition, TableHistory& history,
            formats::ReadContext& read_context)
      : context_(context),
        definition_(definition),
        history_(history),
        read_context_(read_context) {}

  /// One answer for each. An archive is held only for the very part that it was loaded with, so
  /// ask about `unpacked` files next.
  Result<std::vector<std::optional<Held>>> find(const std::vector<Candidate>& files, bool unpacked);

  /// The version that the table holds at each location that it has one of.
  Result<std::map<std::string, Held>> at_locations(const std::vector<std::string>& locations);

  /// A run that loaded just these files, and whose files were not recorded one by one.
  Result<std::optional<Standing>> find_together(const std::vector<Candidate>& files,
                                                const std::string& fingerprint);

  /// What the table holds with this `shared_content`, or else what a warehouse read at the file's
  /// path.
  Result<std::optional<Held>> read_by_warehouse(const Candidate& candidate,
                                                const std::string& shared);

 private:
  Result<std::map<int64_t, Standing>> standing_for(const std::vector<LoadedFile>& loaded);
  Status erase_replaced(std::vector<LoadedFile>& loaded,
                        const std::map<int64_t, Standing>& standing);
  bool is_same_table(const formats::InputFile& file, const FilePart& part);

  const Context& context_;
  const Definition& definition_;
  TableHistory& history_;
  formats::ReadContext& read_context_;
};

}  // namespace weir::pipeline
