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
  };

  std::shared_ptr<Scratch> scratch;
  std::vector<formats::InputFile> files;
  std::vector<Content> contents;         // By file.
  WatchedFiles watched;                  // Those that are not Weir's own copies.
  std::vector<std::string> passed_over;  // Files in its folders that hold no data.
  std::vector<std::string> warnings;
  std::string fingerprint;  // Of the bytes alone.
  std::optional<TapOrigin> tap;

  static Result<LoadInput> open(const Context& context, const LoadRequest& request);
};

/// For reading the input, within the settings' limits.
formats::ReadContext read_context_for(const Context& context, const LoadInput& input);

}  // namespace weir::pipeline
