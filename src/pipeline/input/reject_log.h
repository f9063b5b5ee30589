#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "formats/rejected_row.h"
#include "pipeline/context.h"
#include "pipeline/run.h"

// A run's reject file: JSON Lines in the built-in store.
namespace weir::pipeline {

constexpr int64_t default_max_rejected_rows = 10'000;

/// Gathers rejected rows on disk. Safe to share between threads.
class RejectLog {
 public:
  RejectLog(Scratch& scratch, int64_t limit) : scratch_(scratch), limit_(limit) {}

  /// The file lists the streams in order. Fails past the limit.
  Status add(size_t stream, const formats::RejectedRow& row);
  void clear();

  int64_t count() const { return count_; }
  /// "orders.csv line 3, column id: …". Requires a row.
  const std::string& first() const { return streams_.begin()->second.first; }

  /// Returns the file's location.
  Result<std::string> save(const Context& context, const Run& run) const;

 private:
  struct Stream {
    File file;
    std::string first;
  };

  Scratch& scratch_;
  int64_t limit_;
  std::mutex mutex_;
  std::map<size_t, Stream> streams_;
  int64_t count_ = 0;
};

/// Up to `limit` of the run's rejected rows, after the first `skip`.
Result<std::vector<formats::RejectedRow>> read_rejects(const Context& context, const Run& run,
                                                       int64_t skip, int64_t limit);

Json to_json(const formats::RejectedRow& row);

class Traces;

/// Leaves only the file and line of the pipeline's rejected rows that hold an erased value. Returns
/// how many there were.
Result<int64_t> erase_rejects(const Context& context, const std::string& pipeline,
                              const Traces& traces);

}  // namespace weir::pipeline
