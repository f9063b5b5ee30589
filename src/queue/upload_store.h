#pragma once

#include <optional>
#include <string>
#include <vector>

#include "access/audit.h"
#include "state/database.h"
#include "state/migrations.h"

namespace weir::queue {

struct GivenFile {
  std::string name;  // Only text to show, unless the caller is local.
  std::string path;
};

/// Files that were acknowledged, and are to be loaded as one run.
struct Upload {
  std::string token;  // What the uploader is given. It is also the id of the first attempt's run.
  std::string pipeline;
  std::string publisher;  // The uploader's own token for a group of uploads.
  access::Actor actor;
  std::string options;           // The input of `load`, as JSON.
  std::vector<GivenFile> files;  // Their paths are locations in the store.
  std::string fingerprint;
  std::optional<std::string> idempotency_key;
  bool may_create = false;
  int64_t received_ms = 0;

  std::string run_id;  // Of the latest attempt; empty before the first.
  int64_t attempts = 0;
  std::optional<std::string> result;  // The reply of `load`, as JSON, once it is done.
  int64_t outage_ms = 0;              // When its destination was first found down; 0 if never.
};

state::Migrations upload_migrations();

/// The queue of uploads. An upload is changed only under its pipeline's queue lease, but for
/// `withdraw`.
class UploadStore {
 public:
  explicit UploadStore(state::Database& database) : database_(database) {}

  Status add(const Upload& upload);

  /// Both are false where the upload is done already.
  Result<bool> start(const Upload& upload);
  Result<bool> finish(const Upload& upload);
  /// `finish` for an upload that nobody has started.
  Result<bool> withdraw(const Upload& upload);
  /// Leaves it at the head of its queue, to be tried again after a while.
  Status postpone(const Upload& upload, int64_t delay_ms);

  /// The pipelines whose first waiting upload is due, the longest waiting first.
  Result<std::vector<std::string>> due_pipelines();
  Result<std::optional<Upload>> head(const std::string& pipeline);
  Result<int64_t> count_waiting();
  /// Those that are not done, newest first.
  Result<std::vector<Upload>> waiting(const std::optional<std::string>& pipeline);

  /// By its token or its run's id, or by a start of the token that only one waiting upload has.
  Result<std::optional<Upload>> find(const std::string& id);
  Result<std::vector<Upload>> of_publisher(const std::string& publisher);
  Result<bool> has_key(const std::string& key);
  Result<std::optional<Upload>> latest_with_key(const std::string& pipeline,
                                                const std::string& key);

  /// Forgets uploads that are done and were received before then. Their runs stay.
  Status expire(int64_t before_ms);

 private:
  Result<std::vector<Upload>> select(const std::string& clauses,
                                     const state::Parameters& parameters);
  Result<std::optional<Upload>> first(const std::string& clauses,
                                      const state::Parameters& parameters);

  state::Database& database_;
};

}  // namespace weir::queue
