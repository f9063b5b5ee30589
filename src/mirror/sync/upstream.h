#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "access/context.h"
#include "databricks/warehouse.h"
#include "mirror/selection.h"

namespace weir::databricks::metadata {}

namespace weir::mirror {

namespace metadata = databricks::metadata;

/// What a sync tells its caller. Each text is kept once. Safe to share between threads.
class SyncMessages {
 public:
  explicit SyncMessages(access::Observer& observer) : observer_(observer) {}

  void warn(const std::string& text) { add(warnings_, text); }
  /// For what is not mirrored by design, which is no cause to warn.
  void note(const std::string& text) { add(notes_, text); }
  void say(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    observer_.say(text);
  }

  /// These two require that no other thread adds any more.
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void add(std::vector<std::string>& texts, const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (!std::ranges::contains(texts, text)) texts.push_back(text);
  }

  access::Observer& observer_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
  std::vector<std::string> notes_;
};

/// The workspace that a sync reads, and what it wants from there. Safe to share between threads.
struct Upstream {
  const databricks::Workspace& workspace;
  const databricks::Warehouse* warehouse;  // Null where the secret has none.
  const MirrorSettings& settings;
  const Selection& selection;
  SyncMessages& messages;

  size_t threads() const { return static_cast<size_t>(settings.threads); }
};

}  // namespace weir::mirror
