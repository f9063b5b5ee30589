#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <algorithm>
#include "base/result.h"
#include "model/row_changes.h"

namespace weir::pipeline {

enum class RunStatus { processing, success, warning, error };
enum class Level { info, warning, error };

std::string_view to_string(RunStatus status);
std::string_view to_string(Level level);

struct Event {
  int64_t time_ms = 0;
  Level level = Level::info;
  std::string text;
};

/// Where a run's rows went. What does not apply to the destination is empty.
struct TableRef {
  std::string name;
  std::string location;
  std::string metadata_location;
  std::string snapshot_id;
  std::string statement_id;  // Of the warehouse's statement that wrote them.
};

/// What a destination did.
struct Written {
  int64_t rows = 0;
  TableRef table;
  std::optional<ChangeCounts> changes;  // Nothing where the destination could not tell.
};

/// What became of the input before it was written.
struct RowCounts {
  int64_t read = 0;
  int64_t rejected = 0;
  int64_t added = 0;  // By a transformation that gave more rows than it got.
};

/// What one quality rule found.
struct RuleResult {
  struct Sample {
    std::string file;
    int64_t line = 0;
    std::string row;  // As JSON text, which may be cut short.
  };

  std::string name;
  std::string on_failure;
  int64_t failed = 0;
  std::vector<Sample> samples;
};

/// The modes of the runs that load nothing.
constexpr const char* delete_mode = "delete";
constexpr const char* undo_mode = "undo";

struct Run {
  std::string id;
  std::string pipeline;
  int64_t definition_version = 0;
  RunStatus status = RunStatus::processing;
  std::string mode;
  std::string source;       // The files, as the user named them.
  std::string fingerprint;  // Of their bytes; cleared when the rows are taken out again.
  std::optional<std::string> idempotency_key;
  int64_t started_ms = 0;
  int64_t finished_ms = 0;
  Written written;
  RowCounts counts;
  int64_t skipped_files = 0;  // Whose rows the table held already.
  std::string reject_file;    // Its location, where rows were rejected.
  std::vector<RuleResult> quality;
  std::optional<Error> error;
  /// The rows landed, but whoever started the run was never told.
  bool unreported = false;
  std::vector<Event> events;
  std::string undoes;  // The run that it takes back, if any.

  bool succeeded() const { return status == RunStatus::success || status == RunStatus::warning; }
  /// Left out on purpose: by a transformation, as a merge's repeated key, or by the mode.
  int64_t removed_rows() const {
    return succeeded()
               ? std::max<int64_t>(counts.read + counts.added - counts.rejected - written.rows, 0)
               : 0;
  }
  std::vector<std::string> texts(Level level) const;
  void add(Level level, std::string text);
  /// Ends the run now, with a warning if it has any.
  void succeed();
};

/// What a run saved before a step that another system will remember.
struct Intent {
  std::string run_id;
  std::string pipeline;
  std::string definition;  // As it is to be saved if the rows land.
  std::string detail;      // The destination's own record.
};

}  // namespace weir::pipeline
