#include "queue/enqueue.h"

#include <algorithm>

#include "base/clock.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/input_file.h"
#include "pipeline/definition_store.h"
#include "pipeline/destination.h"
#include "pipeline/repeats/content.h"
#include "pipeline/repeats/table_history.h"
#include "pipeline/run_store.h"
#include "pipeline/target.h"
#include "queue/staging.h"

namespace weir::queue {
namespace {

Result<std::string> fingerprint_of(const pipeline::Context& context,
                                   const std::vector<GivenFile>& files) {
  std::vector<formats::InputFile> inputs;
  inputs.reserve(files.size());
  for (const GivenFile& file : files)
    inputs.push_back({file.name, file.path, WEIR_TRY(WEIR_TRY(File::open(file.path)).size())});
  return formats::fingerprint(inputs, context.cancellation);
}

/// The files' fingerprint with a suffix for their folders' values, which is `+` for none.
Result<std::string> content_of(const pipeline::Context& context,
                               const std::vector<GivenFile>& files) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const GivenFile& file : files) names.push_back(file.name);
  const std::string values = pipeline::folder_values_suffix(names);
  return WEIR_TRY(fingerprint_of(context, files)) + (values.empty() ? "+" : values);
}

/// Whether a finished upload's rows are still in the table. A failure, a reset and a rollback all
/// free its key.
Result<bool> still_holds_key(const pipeline::Context& context, const Upload& upload) {
  const auto runs = WEIR_TRY(
      pipeline::RunStore(context.database).with_key(upload.pipeline, *upload.idempotency_key));
  const auto run = std::ranges::find(runs, upload.run_id, &pipeline::Run::id);
  if (run == runs.end()) return false;
  const auto definition =
      WEIR_TRY(pipeline::DefinitionStore(context.database).get(upload.pipeline));
  const auto destination = WEIR_TRY(pipeline::open_destination(context, definition));
  return !WEIR_TRY(pipeline::was_taken_back(context, *destination, run->id, run->written.table));
}

Result<std::string> repeated_token(const Upload& first, const Upload& upload) {
  // An upload that 0.1.0 took has the fingerprint of its bytes alone.
  if (first.fingerprint == upload.fingerprint ||
      first.fingerprint == pipeline::without_folder_values(upload.fingerprint))
    return first.token;
  return fail(ErrorKind::conflict,
              fmt("the idempotency key {} was used by upload {}, for other content",
                  in_quotes(*upload.idempotency_key), first.token),
              "Use a new key for new content.");
}

}  // namespace

Status require_queue_room(state::Database& database, int64_t max_queue) {
  if (WEIR_TRY(UploadStore(database).count_waiting()) < max_queue) return {};
  return fail(ErrorKind::busy, fmt("the queue is full, with {}", count_of(max_queue, "upload")),
              "Send it again later, or have the operator raise WEIR_MAX_QUEUE.");
}

Status check_arrived_whole(const pipeline::Context& context,
                           const std::optional<std::string>& expected,
                           const std::vector<GivenFile>& received) {
  if (!expected || received.empty() || *expected == WEIR_TRY(fingerprint_of(context, received)))
    return {};
  return formats::changed_while_read(received.size() == 1 ? received.front().name
                                                          : "one of the files");
}

Result<std::string> enqueue_upload(const pipeline::Context& context, int64_t max_queue,
                                   Upload upload, const std::vector<GivenFile>& received) {
  UploadStore uploads(context.database);
  upload.token = random_uuid();
  upload.actor = context.actor;
  upload.received_ms = now_ms();
  if (upload.publisher.empty()) upload.publisher = upload.token;
  const auto earlier = [&]() -> Result<std::optional<Upload>> {
    if (!upload.idempotency_key) return std::nullopt;
    return uploads.latest_with_key(upload.pipeline, *upload.idempotency_key);
  };
  if (upload.idempotency_key) upload.fingerprint = WEIR_TRY(content_of(context, received));
  // If the table cannot be read now, the upload is queued, and its run checks the key again.
  if (const auto first = WEIR_TRY(earlier());
      first && (!first->result || still_holds_key(context, *first).value_or(false)))
    return repeated_token(*first, upload);

  upload.files = WEIR_TRY(stage_files(context, upload.token, received));
  std::optional<Upload> first;
  const Status added = context.database.transaction([&]() -> Status {
    WEIR_TRY(context.database.serialize_on("uploads"));
    first = WEIR_TRY(earlier());
    if (first && !first->result) return {};
    first.reset();
    WEIR_TRY(require_queue_room(context.database, max_queue));
    return uploads.add(upload);
  });
  // After any other failure the row may have been committed, and then needs its files.
  if (first || (!added && added.error().kind == ErrorKind::busy)) remove_staged(context, upload);
  WEIR_TRY(added);
  return first ? repeated_token(*first, upload) : upload.token;
}

}  // namespace weir::queue
