#pragma once

#include <string>
#include <vector>

#include "base/folder.h"
#include "pipeline/context.h"
#include "queue/upload_store.h"

// Uploads wait in the built-in store, where every server can reach them.
namespace weir::queue {

/// The folder of the store that holds them, which no pipeline may have.
constexpr const char* staging_prefix = ".uploads";

/// Moves received files into the store, durably, and returns them with their locations there.
Result<std::vector<GivenFile>> stage_files(const pipeline::Context& context,
                                           const std::string& token,
                                           const std::vector<GivenFile>& received);

/// The paths of an upload's files on this machine. Those in a bucket are copied to `scratch`. Fails
/// with `not_found` where one is gone.
Result<std::vector<std::string>> fetch_staged(const pipeline::Context& context,
                                              const Upload& upload, Scratch& scratch);

/// What this fails to remove, `remove_orphaned_uploads` does later.
void remove_staged(const pipeline::Context& context, const Upload& upload);

/// Removes staged files that no waiting upload has, unless they are new enough to be about to.
Status remove_orphaned_uploads(const pipeline::Context& context);

}  // namespace weir::queue
