#pragma once

#include <set>
#include <string>
#include <vector>

#include "pipeline/destination.h"

namespace weir::pipeline {

/// A place that may still hold erased values, and that Weir cannot clear.
struct Leftover {
  std::string place;
  std::string remedy;  // With the command, where there is one.
};

/// What a bucket may keep of the files that were removed under a location.
Leftover bucket_versions(const std::string& location);

/// Changes the rows that are in a pipeline's own table, on a person's request. A condition is SQL
/// on one row, in the dialect of the table's queries. `remove` and `undo` are writes like any
/// other: they save intents, which `Destination::settle` understands.
class RowEditor {
 public:
  virtual ~RowEditor() = default;

  virtual Result<int64_t> count(const std::string& condition, Scratch& scratch) = 0;

  /// Of the values in the matching rows and of `others`, those that no other row has. All are text.
  virtual Result<std::set<std::string>> values_only_in(const std::string& condition,
                                                       const std::set<std::string>& others,
                                                       Scratch& scratch) = 0;

  /// With `erases`, the commit also leaves no trace of rows that were removed earlier.
  virtual Result<Written> remove(const std::string& condition, bool erases, Journal& journal) = 0;

  /// Removes the table's earlier versions for good. Requires the lease. A call that was cut short
  /// can be repeated.
  virtual Result<std::vector<Leftover>> forget_history() = 0;

  /// Fails, saying why, where taking back `run` would lose rows that came after it.
  virtual Status check_undo(const Run& run) = 0;
  /// Checks that again.
  virtual Result<Written> undo(const Run& run, Journal& journal) = 0;
};

/// The refusal of an undo.
std::unexpected<Error> cannot_undo(const Run& run, const std::string& reason, std::string fix);

/// The same where `later` changed the table since.
std::unexpected<Error> undo_later_first(const Run& run, const std::string& later);

}  // namespace weir::pipeline
