#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "base/file.h"

namespace weir {

std::string_view file_name(std::string_view path);
std::string parent_folder(std::string_view path);
std::string absolute_path(const std::string& path);
bool is_folder(const std::string& path);

/// Makes `path` and its missing parents, each durably. `mode` applies to the last one.
Status make_folders(const std::string& path, int mode = 0777);

/// Makes the creation, renaming and removal of files in `path` durable.
Status sync_folder(const std::string& path);

/// Ends the name of a file that `write_atomically` has not published yet.
constexpr std::string_view draft_suffix = ".weir-draft";

/// Writes `bytes` so that `path` holds all of them or, after a crash, what it held before.
/// With `replace` false, fails with `conflict` where the path exists.
Status write_atomically(const std::string& path, std::string_view bytes, bool replace,
                        int mode = 0666);

/// A private folder for working files, removed with this object. Making one also removes those
/// that killed processes left under the same parent.
class Scratch {
 public:
  static Result<std::unique_ptr<Scratch>> create(const std::string& parent);

  Scratch(std::string path, File lock) : path_(std::move(path)), lock_(std::move(lock)) {}
  ~Scratch();

  const std::string& path() const { return path_; }

  /// A path inside that has not been given out before. Safe from several threads.
  std::string new_path(std::string_view suffix);

 private:
  std::string path_;
  File lock_;
  std::atomic<int> count_ = 0;
};

}  // namespace weir
