#pragma once

#include <functional>
#include <mutex>

#include "mirror/store/object_writer.h"
#include "state/lease.h"

namespace weir::mirror {

/// One sync's transactions on its mirror. Safe to share between threads.
class SyncWriter {
 public:
  /// The mirror and the lease must outlive it.
  SyncWriter(const Mirror& mirror, state::Lease& lease, SyncId run)
      : mirror_(mirror), lease_(lease), run_(run) {}

  const Mirror& mirror() const { return mirror_; }
  SyncState state() const { return SyncState(mirror_); }
  SyncId run() const { return run_; }

  /// Runs `work` in one transaction under the lease.
  Status save(const std::function<Status()>& work) {
    const std::scoped_lock lock(mutex_);
    return lease_.fenced(work);
  }

  /// The same for work on objects, whose changes are counted once they are committed.
  Status write(const std::function<Status(ObjectWriter&)>& work) {
    const std::scoped_lock lock(mutex_);
    ChangeCounts added;
    WEIR_TRY(lease_.fenced([&]() -> Status {
      ObjectWriter writer = WEIR_TRY(ObjectWriter::begin(mirror_, run_));
      WEIR_TRY(work(writer));
      added = WEIR_TRY(writer.finish());
      return {};
    }));
    for (const auto& [object_kind, changes] : added) {
      for (const auto& [kind, count] : changes) counts_[object_kind][kind] += count;
    }
    return {};
  }

  /// Requires that no other thread writes any more.
  const ChangeCounts& counts() const { return counts_; }

 private:
  const Mirror& mirror_;
  state::Lease& lease_;
  SyncId run_;
  std::mutex mutex_;  // SQLite would have the others poll for their turn.
  ChangeCounts counts_;
};

}  // namespace weir::mirror
