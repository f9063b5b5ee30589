#include "destinations/databricks/landing.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

namespace weir::destinations {
namespace {

using databricks::Progress;
using databricks::Sql;
using State = Progress::State;

const std::vector<std::string>& stage_names() {
  static const std::vector<std::string> names = {"staging", "submitted", "landed"};
  return names;
}

/// The UUID that ends the folder's name.
std::string marker_of(const LoadIntent& intent) {
  return intent.folder.substr(intent.folder.size() - 36);
}

}  // namespace

Result<LoadIntent> LoadIntent::parse(const std::string& detail) {
  const JsonReader in = WEIR_TRY(JsonReader::parse(detail));
  return in.finish(LoadIntent{static_cast<Stage>(in["stage"].choice(stage_names())),
                              in["folder"].text(), in["parts"].texts(), in["rows"].integer(),
                              in["sql"].text(), in["canRepeat"].boolean(),
                              in["submittedAt"].integer(), in["statementId"].text()});
}

std::string LoadIntent::serialize() const {
  return to_text({{"stage", stage_names()[static_cast<size_t>(stage)]},
                  {"folder", folder},
                  {"parts", parts},
                  {"rows", rows},
                  {"sql", sql},
                  {"canRepeat", can_repeat},
                  {"submittedAt", submitted_ms},
                  {"statementId", statement_id}});
}

Result<Progress> find_outcome(const Connection& connection, const LoadIntent& intent,
                              bool patient) {
  const databricks::Warehouse& warehouse = connection.warehouse;
  const auto follow = [&](const std::string& id) {
    return patient ? warehouse.finish(id) : warehouse.poll(id);
  };
  const Sql sql = Sql::verbatim(intent.sql);
  if (!intent.statement_id.empty()) {
    auto progress = follow(intent.statement_id);
    if (progress || progress.error().kind != ErrorKind::not_found) return progress;
  }
  if (intent.can_repeat && patient) {
    // Once this has succeeded, the rows are there once, whichever of the two loaded them.
    auto progress = warehouse.submit_write(sql, marker_of(intent)).and_then(follow);
    if (progress && progress->state == State::succeeded) return progress;
  }
  const auto id = WEIR_TRY(warehouse.find_write(sql, marker_of(intent), intent.submitted_ms));
  if (!id) return Progress{};
  Progress progress = WEIR_TRY(follow(*id));
  // A repeat that failed, or was cancelled, says nothing about a first attempt that the history
  // lacks so far.
  const bool would_fail_alike =
      progress.error.kind == ErrorKind::invalid || progress.error.kind == ErrorKind::denied;
  return progress.state == State::failed && intent.can_repeat && !would_fail_alike ? Progress{}
                                                                                   : progress;
}

Status land(const Connection& connection, LoadIntent& intent, pipeline::Journal& journal) {
  intent.stage = LoadIntent::Stage::submitted;
  intent.submitted_ms = now_ms();
  WEIR_TRY(journal.save_intent(intent.serialize()));
  const auto id = connection.warehouse.submit_write(Sql::verbatim(intent.sql), marker_of(intent));
  Result<Progress> end = Progress{State::failed, id ? Error() : id.error()};
  if (id) {
    intent.statement_id = *id;
    std::ignore =
        journal.save_intent(intent.serialize());  // It runs either way, and the history has it too.
  }
  if (id || id.error().kind == ErrorKind::outcome_unknown)
    end = find_outcome(connection, intent, /*patient=*/true);
  if (!end || end->state == State::running) {
    const std::string cause = id ? "its statement is still running" : id.error().message;
    return fail(
        ErrorKind::outcome_unknown,
        "the load may or may not have been applied: " + (end ? cause : end.error().message),
        fmt("The pipeline waits until Databricks' query history shows it, or until you say which "
            "with `weir runs resolve {} --landed` or `--failed`.",
            journal.facts().run_id));
  }
  intent.stage =
      end->state == State::succeeded ? LoadIntent::Stage::landed : LoadIntent::Stage::staging;
  std::ignore =
      journal.save_intent(intent.serialize());  // Without it, settling asks Databricks again.
  return end->state == State::succeeded ? Status() : fail(end->error);
}

}  // namespace weir::destinations
