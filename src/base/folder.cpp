#include "base/folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/ids.h"
#include "base/text.h"

namespace weir {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view scratch_prefix = "scratch-";

void remove_tree(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void remove_abandoned_scratch(const std::string& parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(scratch_prefix)) continue;
    const auto folder = File::open(entry->path());
    if (folder && folder->try_lock().value_or(false)) remove_tree(entry->path());
  }
}

Status publish(File& draft, const std::string& path, std::string_view bytes, bool replace) {
  WEIR_TRY(draft.write(bytes));
  WEIR_TRY(draft.sync());
  // A link, unlike a rename, refuses to replace its target.
  const int outcome = replace ? std::rename(draft.path().c_str(), path.c_str())
                              : ::link(draft.path().c_str(), path.c_str());
  if (outcome != 0) return system_failure("create", path);
  return {};
}

}  // namespace

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string parent_folder(std::string_view path) {
  const size_t slash = without_trailing(path, '/').rfind('/');
  if (slash == std::string_view::npos) return path.starts_with('/') ? "/" : ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const std::string whole = fs::absolute(path, error).lexically_normal();
  if (error) return path;
  return whole == "/" ? whole : std::string(without_trailing(whole, '/'));
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

Status make_folders(const std::string& path, int mode) {
  if (is_folder(path)) return {};
  const std::string parent = parent_folder(path);
  if (parent != path) WEIR_TRY(make_folders(parent));
  if (::mkdir(path.c_str(), mode) != 0 && (errno != EEXIST || !is_folder(path))) {
    if (errno == EEXIST) errno = ENOTDIR;
    return system_failure("create the folder", path);
  }
  return sync_folder(parent);
}

Status sync_folder(const std::string& path) { return WEIR_TRY(File::open(path)).sync(); }

Status write_atomically(const std::string& path, std::string_view bytes, bool replace, int mode) {
  const std::string folder = parent_folder(path);
  File draft = WEIR_TRY(File::create(fmt("{}/.{}{}", folder, random_uuid(), draft_suffix), mode));
  const Status published = publish(draft, path, bytes, replace);
  ::unlink(draft.path().c_str());
  WEIR_TRY(published);
  return sync_folder(folder);
}

Result<std::unique_ptr<Scratch>> Scratch::create(const std::string& parent) {
  WEIR_TRY(make_folders(parent, 0700));
  remove_abandoned_scratch(parent);
  // Locked before it gets a name that the sweep looks at.
  const std::string id = random_uuid();
  const std::string draft = fmt("{}/.{}", parent, id);
  const std::string path = fmt("{}/{}{}", parent, scratch_prefix, id);
  if (::mkdir(draft.c_str(), 0700) != 0) return system_failure("create the folder", draft);
  File lock = WEIR_TRY(File::open(draft));
  WEIR_TRY(lock.try_lock());
  if (std::rename(draft.c_str(), path.c_str()) != 0) return system_failure("create", path);
  return std::make_unique<Scratch>(path, std::move(lock));
}

Scratch::~Scratch() { remove_tree(path_); }

std::string Scratch::new_path(std::string_view suffix) {
  return fmt("{}/{}{}", path_, ++count_, suffix);
}

}  // namespace weir
