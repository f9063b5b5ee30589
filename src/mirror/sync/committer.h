#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "mirror/sync/plan.h"
#include "mirror/sync/sync_writer.h"
#include "mirror/sync/upstream.h"

namespace weir::mirror {

/// Takes one catalog's objects from the threads that fetch them, and commits them a few hundred at
/// a time on a thread of its own.
///
/// An object's digest is read before the object is. Were an edit made in between and undone later,
/// the mirror would hold the edit under a digest that still matches. So a digest counts only once a
/// checkpoint has read it again and found it unchanged, and the next sync fetches again whatever no
/// checkpoint has covered. Checkpoints grow apart, so that they cost few statements.
class Committer {
 public:
  /// The arguments must outlive it.
  Committer(const Upstream& upstream, SyncWriter& writer, const Observation& observed,
            int64_t expected);
  ~Committer() { close(); }

  /// Waits while the commits are far behind, which bounds memory. Fails once a commit has.
  Status add(FetchedObject object);

  /// Commits and verifies what has come. Only where that `is_everything` may an object take a name
  /// from one that has not come. Returns the digests of the schemas that no checkpoint saw change.
  Result<metadata::Digests> finish(bool is_everything);

 private:
  using Batch = std::vector<FetchedObject>;

  void close();
  Status commit_until_closed();
  Status commit(Batch batch, bool is_checkpoint);
  Status commit_waiting();
  void await_verification(const Batch& batch);
  Result<std::vector<metadata::ObjectKey>> changed_since_observed();

  const Upstream& upstream_;
  SyncWriter& writer_;
  const Observation& observed_;
  int64_t expected_;

  // For the committing thread alone, until it has ended.
  Batch waiting_;  // For the holders of their names to move on.
  std::map<metadata::ObjectKey, int64_t> unverified_;
  metadata::Digests digests_;
  int64_t committed_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  Batch filling_;
  size_t filling_columns_ = 0;
  std::deque<Batch> full_;
  bool is_closed_ = false;
  Status outcome_;
  std::thread thread_;
};

}  // namespace weir::mirror
