#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_record.h"
#include "pipeline/load.h"

// How loads and runs are shown. Lists of runs and their events also have Datris' members.
namespace weir::api {

constexpr std::string_view run_statuses = "processing|success|warning|error";

struct RunTable : pipeline::TableRef {
  WEIR_RECORD("RunTable", unless_empty(name), unless_empty(location),
              unless_empty(metadata_location), unless_empty(snapshot_id));
  bool empty() const { return (name + location + metadata_location + snapshot_id).empty(); }
};

struct RuleOutcome {
  std::string rule, on_failure;
  int64_t failed_count = 0;
  struct Sample : pipeline::RuleResult::Sample {
    WEIR_RECORD("RuleSample", file, line, row);
  };
  std::vector<Sample> samples;
  WEIR_RECORD("RuleResult", rule, one_of(on_failure, "warn|reject|fail"), failed_count, samples);
};

/// How the files were read, under the names of the options that would set it.
struct ShownReading {
  struct ReadFile {
    std::string name, format, encoding, delimiter, sheet;
    std::optional<int64_t> skip_rows;
    WEIR_RECORD("ReadFile", name, one_of(format, "csv|json|xlsx|parquet|arrow"),
                unless_empty(encoding), unless_empty(delimiter), unless_empty(skip_rows),
                unless_empty(sheet));
  };
  int64_t file_count = 0;
  std::vector<ReadFile> files;
  std::string decimal_mark, date_order, date_serials;
  WEIR_RECORD("Reading", file_count, files, unless_empty(decimal_mark), unless_empty(date_order),
              unless_empty(date_serials));
};

/// What every reply about a run has. Each lists the members of the last two lines for itself,
/// because a load that started no run lacks them.
struct RunOutcome {
  std::string pipeline;
  pipeline::RunStatus status{};
  int64_t record_count = 0, read_count = 0, rejected_count = 0, removed_count = 0;
  int64_t skipped_files = 0, added_count = 0;
  /// Absent where a run was recovered, and its destination no longer tells.
  std::optional<int64_t> inserted_count, updated_count, deleted_count;
  std::string error, fix, reject_file;
  RunTable table;
  std::optional<std::string> idempotency_key;
  std::string run_id, mode, source;
  int64_t version = 0, duration_ms = 0;
  WEIR_RECORD("", pipeline, one_of(status, run_statuses), record_count, read_count, rejected_count,
              removed_count, skipped_files, unless_empty(added_count), unless_empty(inserted_count),
              unless_empty(updated_count), unless_empty(deleted_count), unless_empty(error),
              unless_empty(fix), unless_empty(reject_file), unless_empty(table),
              unless_empty(idempotency_key));
};

/// What a list of runs leaves out.
struct RunFindings {
  std::vector<std::string> warnings, notes;
  std::vector<RuleOutcome> quality;
  struct LoadedColumn {
    std::string name, type;
    WEIR_RECORD("LoadedColumn", name, type);
  };
  // Only the load itself knows the rest.
  std::optional<std::vector<LoadedColumn>> columns;
  std::optional<ShownReading> reading;
  bool created_pipeline = false, repeated = false;
  WEIR_RECORD("", warnings, notes, unless_empty(quality), unless_empty(columns),
              unless_empty(reading), unless_empty(created_pipeline), unless_empty(repeated));
};

struct LoadResult : RunOutcome, RunFindings {
  bool dry_run = false;
  std::vector<std::string> steps;
  bool has_started = true;
  int64_t finished_ms = 0;
  std::optional<Error> failure;
  WEIR_RECORD("LoadResult", unless_empty(run_id), members_of<RunOutcome>(*this),
              members_of<RunFindings>(*this), only_if(mode, has_started),
              only_if(source, has_started), only_if(version, has_started),
              only_if(duration_ms, has_started), unless_empty(dry_run), only_if(steps, dry_run));

  std::string text() const;
  /// The pipeline, for the middle of a sentence. A new one comes with its table's location.
  std::string target_text() const;
};

struct RunSummary : RunOutcome {
  std::string pipeline_token, total_time;
  Instant start_time, end_time;
  int64_t created_at = 0, updated_at = 0;
  bool queued = false;
  WEIR_RECORD("RunSummary", run_id, members_of<RunOutcome>(*this), mode, source, version,
              duration_ms, pipeline_token, constant("process", "load"), start_time, total_time,
              created_at, updated_at, unless_empty(end_time), unless_empty(queued));
};

struct RunEvent {
  int64_t id = 0, epoch = 0;
  Instant date_time;
  std::string pipeline, pipeline_token, filename, state;
  pipeline::Level code{};
  std::string description, publisher_token;
  WEIR_RECORD("RunEvent", id, date_time, epoch, pipeline, constant("processName", "load"),
              pipeline_token, filename, one_of(state, "begin|processing|end"),
              one_of(code, "info|warning|error"), description, unless_empty(publisher_token));
};

struct RunRollup {
  struct LastError {
    std::string description;
    WEIR_RECORD("RunError", constant("processName", "load"), description);
  };
  struct Entry {
    std::string pipeline_token, pipeline, filename;
    pipeline::RunStatus status{};
    Instant started_at, last_event_at;
    std::string elapsed, publisher_token;
    std::optional<LastError> last_error;
    WEIR_RECORD("RunJob", pipeline_token, pipeline, filename, one_of(status, run_statuses),
                started_at, last_event_at, elapsed, unless_empty(last_error),
                unless_empty(publisher_token));
  };
  bool all_done = false;
  pipeline::RunStatus status{};
  std::vector<Entry> jobs;
  WEIR_RECORD("RunRollup", all_done, one_of(status, run_statuses), jobs);
};

struct RunDetails : RunSummary, RunFindings {
  RunRollup rollup;
  std::vector<RunEvent> events;
  std::string publisher_token;
  WEIR_RECORD("RunDetails", members_of<RunSummary>(*this), members_of<RunFindings>(*this), rollup,
              events, unless_empty(publisher_token));

  static constexpr bool text_has_warnings = true;
  std::string text() const;
};

/// Sets no `failure`, so a run that failed is only being looked at.
LoadResult load_result(const pipeline::Run& run);
/// Fails as the load did. An error in place of a report means that no run was started.
LoadResult load_result(const std::string& pipeline, const Result<pipeline::LoadReport>& outcome,
                       bool is_dry_run);
RunSummary run_summary(const pipeline::Run& run);
RunDetails run_details(const pipeline::Run& run);

std::string run_list_text(const std::vector<RunSummary>& runs);

/// A location as people know it, which for a local one is its path.
std::string shown_location(const std::string& location);

}  // namespace weir::api
