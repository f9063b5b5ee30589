#pragma once

#include <string>
#include <vector>

#include "api/call.h"
#include "api/loading/run_replies.h"
#include "queue/upload_store.h"

namespace weir::api {

/// A run, or an upload that is to become one.
struct Job {
  pipeline::Run run;
  std::optional<queue::Upload> upload;
};

/// By a run's id, the start of one, or an upload's token. Requires `capability` for its pipeline.
Result<Job> find_job(const Call& call, const std::string& id, std::string_view capability);

RunDetails job_details(const Job& job);

struct PublisherStatus {
  RunRollup rollup;
  std::vector<RunEvent> events;
  bool truncated = false;
  WEIR_RECORD("PublisherStatus", rollup, events, unless_empty(truncated));
};

/// The jobs of a publisher's token that the caller may see.
Result<PublisherStatus> publisher_status(const Call& call, const std::string& publisher);

/// The caller's page of runs, newest first, after the uploads that wait.
Result<std::vector<RunSummary>> recent_jobs(const Call& call);

}  // namespace weir::api
