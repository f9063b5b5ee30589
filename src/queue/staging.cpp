#include "queue/staging.h"

#include <cstdio>
#include <set>

#include "base/best_effort.h"
#include "base/clock.h"
#include "base/text.h"
#include "storage/location.h"
#include "storage/stores.h"

namespace weir::queue {
namespace {

std::string staging_folder(const pipeline::Context& context) {
  return fmt("{}/{}/{}", context.settings.store, staging_prefix, context.install_id);
}

Result<std::shared_ptr<storage::ObjectStore>> built_in_store(const pipeline::Context& context) {
  const std::string& store = context.settings.store;
  if (storage::local_path(store)) return storage::make_local_store(store);
  return storage::open_store(store, WEIR_TRY(context.secrets().for_store("")));
}

/// A home that was moved or copied has its own files, under the same names.
std::string staged_location(const pipeline::Context& context, const GivenFile& file) {
  const std::string here = fmt("{}/{}", staging_folder(context), file_name(file.path));
  const auto path = storage::local_path(here);
  return path && storage::local_path(file.path) && File::open(*path) ? here : file.path;
}

/// False where the two are on different file systems.
Result<bool> move_durably(const std::string& from, const std::string& to) {
  WEIR_TRY(make_folders(parent_folder(to), 0700));
  WEIR_TRY(WEIR_TRY(File::open(from)).sync());
  if (std::rename(from.c_str(), to.c_str()) != 0) return false;
  WEIR_TRY(sync_folder(parent_folder(to)));
  return true;
}

Status download(const pipeline::Context& context, const std::string& location,
                const std::string& path) {
  if (!storage::is_under(location, context.settings.store)) {
    return fail(ErrorKind::unavailable, fmt("{} is not in this server's WEIR_STORE", location),
                "Give every server of this install the same one.");
  }
  const auto store = WEIR_TRY(built_in_store(context));
  Status copied = storage::copy_object(*store, location, *storage::make_local_store(),
                                       storage::normalize(path), context.cancellation);
  if (copied || copied.error().kind != ErrorKind::not_found) return copied;
  // The file is only gone if its bucket is there.
  const auto listed = store->list(staging_folder(context));
  return listed ? copied : fail(ErrorKind::unavailable, listed.error().message, listed.error().fix);
}

}  // namespace

Result<std::vector<GivenFile>> stage_files(const pipeline::Context& context,
                                           const std::string& token,
                                           const std::vector<GivenFile>& received) {
  std::vector<GivenFile> staged;
  for (const GivenFile& file : received) {
    const std::string location = fmt("{}/{}-{}", staging_folder(context), token, staged.size());
    const auto path = storage::local_path(location);
    if (!path || !WEIR_TRY(move_durably(file.path, *path))) {
      WEIR_TRY(storage::copy_object(*storage::make_local_store(), storage::normalize(file.path),
                                    *WEIR_TRY(built_in_store(context)), location,
                                    context.cancellation));
    }
    staged.push_back({file.name, location});
  }
  return staged;
}

Result<std::vector<std::string>> fetch_staged(const pipeline::Context& context,
                                              const Upload& upload, Scratch& scratch) {
  std::vector<std::string> paths;
  for (const GivenFile& file : upload.files) {
    const auto path = storage::local_path(staged_location(context, file));
    paths.push_back(path ? *path : scratch.new_path(""));
    if (path) WEIR_TRY(File::open(*path));
    if (path) continue;
    WEIR_TRY(download(context, file.path, paths.back()));
  }
  return paths;
}

void remove_staged(const pipeline::Context& context, const Upload& upload) {
  const auto store = built_in_store(context);
  if (!store) return;
  for (const GivenFile& file : upload.files)
    best_effort("removing an upload's file", (*store)->remove(staged_location(context, file)));
}

Status remove_orphaned_uploads(const pipeline::Context& context) {
  constexpr int64_t day_ms = 86'400'000;
  const auto store = WEIR_TRY(built_in_store(context));
  const auto objects = WEIR_TRY(store->list(staging_folder(context)));
  std::set<std::string> needed;
  for (const Upload& upload : WEIR_TRY(UploadStore(context.database).waiting({}))) {
    for (const GivenFile& file : upload.files) needed.emplace(file_name(file.path));
  }
  for (const storage::ObjectInfo& object : objects) {
    const std::string name(file_name(object.location));
    if (needed.contains(name)) continue;
    const auto upload =
        WEIR_TRY(UploadStore(context.database).find(name.substr(0, name.rfind('-'))));
    if ((upload && upload->result) || object.modified_ms < now_ms() - day_ms)
      WEIR_TRY(store->remove(object.location));
  }
  return {};
}

}  // namespace weir::queue
