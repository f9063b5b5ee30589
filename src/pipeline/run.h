#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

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
};

/// What a destination did.
struct Written {
  int64_t rows = 0;
  TableRef table;
};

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
  std::optional<Error> error;
  /// The rows landed, but whoever started the run was never told.
  bool unreported = false;
  std::vector<Event> events;

  bool succeeded() const { return status == RunStatus::success || status == RunStatus::warning; }
  std::vector<std::string> texts(Level level) const;
  void add(Level level, std::string text);
};

/// What a run saved before a step that another system will remember.
struct Intent {
  std::string run_id;
  std::string pipeline;
  std::string definition;  // As it is to be saved if the rows land.
  std::string detail;      // The destination's own record.
};

}  // namespace weir::pipeline
