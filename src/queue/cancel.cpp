#include "queue/cancel.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/timer.h"
#include "base/wording.h"
#include "queue/upload_store.h"

namespace weir::queue {

Status request_cancel(state::Database& database, const std::string& id) {
  WEIR_TRY(database.execute("INSERT INTO cancel_requests VALUES ($1, $2) ON CONFLICT DO NOTHING",
                            {id, now_ms()}));
  return {};
}

Result<bool> is_cancel_requested(state::Database& database, const std::string& id) {
  return WEIR_TRY(database.query_first("SELECT 1 FROM cancel_requests WHERE id = $1", {id}))
      .has_value();
}

std::jthread watch_for_cancel(state::Database& database, std::string id,
                              Cancellation& cancellation) {
  return every(250, [&database, &cancellation, id = std::move(id)] {
    if (is_cancel_requested(database, id).value_or(false)) cancellation.cancel();
  });
}

Status require_no_uploads(const pipeline::Context& context, const std::string& pipeline) {
  const auto waiting = WEIR_TRY(UploadStore(context.database).waiting(pipeline));
  if (waiting.empty()) return {};
  return fail(
      ErrorKind::conflict,
      fmt("{} for {} would be lost", count_of(std::ssize(waiting), "waiting upload"), pipeline),
      fmt("Let them finish, or cancel each, as with `weir runs cancel {}`.",
          waiting.front().token));
}

}  // namespace weir::queue
