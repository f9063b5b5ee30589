#include "queue/upload_runs.h"

#include "base/clock.h"
#include "base/wording.h"
#include "pipeline/run_store.h"

namespace weir::queue {
namespace {

constexpr std::string_view own_key_start = "upload ";

pipeline::Run waiting_run(const Upload& upload) {
  std::vector<std::string> names;
  names.reserve(upload.files.size());
  for (const GivenFile& file : upload.files) names.push_back(file.name);
  return {.id = upload.run_id.empty() ? upload.token : upload.run_id,
          .pipeline = upload.pipeline,
          .source = listed(names),
          .started_ms = upload.received_ms};
}

}  // namespace

Result<pipeline::Run> run_of(state::Database& database, const Upload& upload) {
  if (!upload.result) return waiting_run(upload);
  return pipeline::RunStore(database).get(upload.run_id);
}

Result<pipeline::Run> run_by_id(state::Database& database, const std::string& id) {
  const auto upload = WEIR_TRY(UploadStore(database).find(id));
  return upload ? run_of(database, *upload) : pipeline::RunStore(database).get(id);
}

Result<std::optional<Upload>> upload_of(state::Database& database, const pipeline::Run& run) {
  UploadStore uploads(database);
  auto upload = WEIR_TRY(uploads.find(run.id));
  if (upload || !run.idempotency_key) return upload;
  // An attempt that was neither the first nor the last has only its key.
  const std::string& key = *run.idempotency_key;
  if (key.starts_with(own_key_start)) return uploads.find(key.substr(own_key_start.size()));
  upload = WEIR_TRY(uploads.latest_with_key(run.pipeline, key));
  if (!upload || run.started_ms < upload->received_ms) return std::nullopt;
  const bool is_later =
      upload->result && run.started_ms > WEIR_TRY(run_of(database, *upload)).started_ms;
  return is_later ? std::nullopt : upload;
}

std::string key_of(const Upload& upload) {
  return upload.idempotency_key.value_or(std::string(own_key_start) + upload.token);
}

pipeline::Run failed_run(const Upload& upload, const Error& error) {
  pipeline::Run run = waiting_run(upload);
  run.status = pipeline::RunStatus::error;
  run.error = error;
  run.finished_ms = now_ms();
  run.add(pipeline::Level::error, error.describe());
  return run;
}

}  // namespace weir::queue
