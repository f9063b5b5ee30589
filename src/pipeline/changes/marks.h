#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "pipeline/destination.h"

// A table does not show that a key was deleted, nor that a row came again unchanged. A late row
// needs to know both. So a run that has a sequence keeps marks of those: the key's digest, the
// sequence and the event, in a file in the built-in store. They count while the run stands.
namespace weir::pipeline {

/// One for each row. It holds no value, and stays the same when a number becomes a decimal or text.
std::vector<RowKey> key_digests(const arrow::RecordBatch& batch, const std::vector<int>& keys,
                                const std::string& salt);

/// The values of a sequence, in a unit that all of its possible types share, rounded outwards.
struct SequenceRange {
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;

  /// Requires values that are not null.
  void widen(const arrow::Array& sequence);
};

/// Gathers one run's marks. Safe to share between threads.
class MarkWriter {
 public:
  MarkWriter(const Context& context, std::string pipeline)
      : context_(context), pipeline_(std::move(pipeline)) {}

  /// `batch` ends in its events.
  Status add(const arrow::RecordBatch& batch, const std::vector<int>& keys, int sequence);
  /// Replaces what an earlier attempt of the run saved.
  Status save(const std::string& run_id, Scratch& scratch);

 private:
  const Context& context_;
  std::string pipeline_;
  std::mutex mutex_;
  std::vector<Batch> batches_;
  SequenceRange range_;
};

/// Whether any run of the pipeline has saved marks.
Result<bool> has_marks(const Context& context, const std::string& pipeline);

/// Some marks. A batch has the digests, the sequences and the events.
using MarkSink = std::function<Status(const std::vector<RowKey>& digests,
                                      const std::shared_ptr<arrow::Array>& sequences,
                                      const arrow::RecordBatch& events)>;

/// Gives the marks of the runs that stand, with their sequences as `type`. Reads none unless some
/// reach up to `lowest`, so that rows which come in order cost nothing. Then it reads those that
/// do, or with `whole` all.
Status read_marks(const Context& context, const Definition& definition, Destination& destination,
                  const ColumnType& type, int64_t lowest, bool whole, const MarkSink& sink);

/// Removes the marks of the runs that failed, or whose rows are gone for good.
Status prune_marks(const Context& context, const std::string& pipeline);

}  // namespace weir::pipeline
