#pragma once

#include <memory>
#include <vector>

#include "formats/input_file.h"
#include "pipeline/input/file_watch.h"
#include "pipeline/source.h"

namespace weir::pipeline {

/// A load's files, each on this machine and readable any number of times.
struct LoadInput {
  /// What is known of one of `files` besides.
  struct Content {
    std::string fingerprint;
    bool is_stream = false;  // Standard input or a pipe.
    /// Its absolute path, or its place in a cloud. Empty for a stream, an upload or a tap's output.
    std::string location;
    std::string version;                     // As its store lists it, where that is known.
    bool is_listed = false;                  // It was found in a folder, and not named.
    bool reloads = false;                    // It counts as changed, whatever it holds.
    std::optional<OnChangedFile> on_change;  // In place of the definition's.
  };

  std::shared_ptr<Scratch> scratch;
  std::vector<formats::InputFile> files;
  std::vector<Content> contents;         // By file.
  WatchedFiles watched;                  // Those that are not Weir's own copies.
  std::vector<std::string> passed_over;  // Files in its folders that hold no data.
  std::vector<std::string> warnings;
  std::string fingerprint;  // Of the bytes alone.
  std::optional<TapOrigin> tap;
  /// Its files are told apart by their locations, and not by their bytes. Their rows name them.
  bool follows_locations = false;
  decltype(formats::ReadContext::path_values) path_values;  // Null for the usual ones.
  std::vector<std::string> row_files;  // By file: what its rows name. Empty where they name none.
  bool has_deletes = false;            // So there is something to write even without a row.

  static Result<LoadInput> open(const Context& context, const LoadRequest& request);
};

/// For reading the input, within the settings' limits.
formats::ReadContext read_context_for(const Context& context, const LoadInput& input);

}  // namespace weir::pipeline
