#pragma once

#include <cstdint>
#include <optional>

#include "taps/files/batch_source.h"

namespace weir::taps {

struct Staging {
  const pipeline::Context& context;
  const FilesBlock& block;
  storage::ObjectStore& store;
  Scratch& scratch;
  int64_t wait_until_ms = 0;  // For a file to have been left alone long enough.
};

/// Copies an object, or looks at a local file where it is. Gives nothing for one that is still
/// being written, or has gone. Safe from several threads.
Result<std::optional<StagedFile>> stage(const Staging& staging, const ListedFile& listed);

}  // namespace weir::taps
