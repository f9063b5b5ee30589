#include "taps/files/staging.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/clock.h"
#include "base/text.h"

namespace weir::taps {
namespace {

/// Linux grants a read lease only on a file that nobody has open for writing. It refuses one for
/// other reasons on a network's disk, and to anyone but the file's owner, so there this says no.
Result<bool> is_open_for_writing(const std::string& path) {
  constexpr std::array<int64_t, 5> local_disks = {
      EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return system_failure("open", path);
  struct stat facts{};
  struct statfs disk{};
  const bool is_regular = ::fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
  // A writer that comes while the lease is held raises a signal, and this one is ignored.
  const bool is_busy = is_regular && ::fcntl(descriptor, F_SETSIG, SIGURG) == 0 &&
                       ::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN &&
                       ::fstatfs(descriptor, &disk) == 0 &&
                       std::ranges::contains(local_disks, disk.f_type);
  ::close(descriptor);
  if (!is_regular) return fail(ErrorKind::bad_data, fmt("{} is not a file", path), "Remove it.");
  return is_busy;
}

/// By the change time, which no writer can set.
Result<std::optional<pipeline::FileStamp>> settled_stamp(const Staging& staging,
                                                         const std::string& path) {
  while (true) {
    const pipeline::FileStamp stamp = WEIR_TRY(pipeline::FileStamp::of(path));
    const int64_t settled_ms = stamp.changed_ns / 1'000'000 + staging.block.settle_ms();
    if (staging.block.settle_ms() == 0 || now_ms() >= settled_ms)
      return WEIR_TRY(is_open_for_writing(path)) ? std::nullopt : std::optional(stamp);
    if (settled_ms > staging.wait_until_ms) return std::nullopt;
    WEIR_TRY(staging.context.cancellation.sleep(settled_ms - now_ms() + 1));
  }
}

Result<std::optional<StagedFile>> stage_present(const Staging& staging, const ListedFile& listed) {
  const Cancellation& cancellation = staging.context.cancellation;
  StagedFile staged{listed, {listed.name, listed.name}};
  if (staging.block.is_local()) {
    staged.stamp = WEIR_TRY(settled_stamp(staging, listed.name));
    if (!staged.stamp) return std::nullopt;
    staged.file.size = staged.stamp->size;
  } else {
    const int64_t settle_ms = staging.block.settle_ms();
    if (settle_ms > 0 && now_ms() < listed.object.modified_ms + settle_ms) return std::nullopt;
    staged.file.path = staging.scratch.new_path(".input");
    staged.listed.object =
        WEIR_TRY(storage::download(staging.store, listed.name, staged.file.path, cancellation));
    staged.file.size = staged.listed.object.size;
  }
  // A version that is older than the content only has the next run compare the two again.
  staged.content = {.fingerprint = WEIR_TRY(formats::fingerprint({staged.file}, cancellation)),
                    .location = listed.name,
                    .version = staged.listed.object.version,
                    .on_change = staging.block.on_changed_file};
  return staged;
}

}  // namespace

Result<std::optional<StagedFile>> stage(const Staging& staging, const ListedFile& listed) {
  WEIR_TRY(staging.context.cancellation.check());
  auto staged = stage_present(staging, listed);
  const bool has_changed = !staged && (staged.error().kind == ErrorKind::not_found ||
                                       staged.error().kind == ErrorKind::conflict);
  return has_changed ? std::nullopt : staged;
}

}  // namespace weir::taps
