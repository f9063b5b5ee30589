#pragma once

#include <string>
#include <vector>

#include "api/call.h"
#include "base/folder.h"

namespace weir::cli {

struct FilesToSend {
  std::vector<api::GivenFile> files;
  std::string fingerprint;  // Lets the server refuse a file that changed while it was sent.
  std::vector<std::string> passed_over;
};

/// The files that these paths and folders hold. Standard input and pipes are copied to `scratch`.
Result<FilesToSend> files_to_send(const std::vector<std::string>& paths, Scratch& scratch,
                                  const Cancellation& cancellation);

}  // namespace weir::cli
