#pragma once

#include <string>
#include <vector>

#include "pipeline/input/load_input.h"
#include "pipeline/repeats/landing_store.h"

namespace weir::pipeline {

/// The files of a load that are to be read, and an account of the others.
struct FileChoice {
  /// A file to record as loaded. An archive comes after those inside it.
  struct Entry {
    LoadedFile file;
    size_t begin = 0;  // The files of `unpacked` that its rows come from.
    size_t end = 0;
  };

  LoadInput named;     // Those of the given files that hold any of them.
  LoadInput unpacked;  // Themselves.
  std::vector<Entry> entries;
  std::vector<std::string> replaced;  // The locations whose earlier rows are to go.
  int64_t skipped = 0;
  std::vector<Event> account;

  bool is_empty() const { return unpacked.files.empty(); }
};

/// Whether a load may double rows without having been asked to: it skips nothing, or has a stream.
bool warns_of_repeats(const LoadRequest& request, const LoadInput& input,
                      const Definition& definition);

/// Unpacks the input and leaves out the repeats: in an append the files that the table holds, and
/// in an overwrite too a second copy of a file. `has_table` is false where the load starts one.
/// A tap, a key of the user's and a stream each say that the content is new. A file that differs
/// from what the table holds of its location is dealt with as `onChangedFile` says.
Result<FileChoice> choose_files(const Context& context, const LoadRequest& request,
                                const LoadInput& input, const Definition& definition,
                                Destination& destination, bool has_table);

}  // namespace weir::pipeline
