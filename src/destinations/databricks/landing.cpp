#include "destinations/databricks/landing.h"

#include <algorithm>

#include "base/best_effort.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "databricks/errors.h"
#include "databricks/results.h"
#include "destinations/databricks/inspection.h"

namespace weir::destinations {
namespace {

using databricks::Progress;
using databricks::Sql;
using State = Progress::State;

const std::vector<std::string>& stage_names() {
  static const std::vector<std::string> names = {"staging", "submitted", "landed"};
  return names;
}

/// For staged parts, the UUID that ends their folder's name.
std::string marker_of(const LoadIntent& intent) {
  return intent.is_direct() ? intent.marker : intent.folder.substr(intent.folder.size() - 36);
}

/// What the result of the intent's own statement says. That of a repeat leaves out what the first
/// attempt loaded.
std::optional<ChangeCounts> changes_in(const Connection& connection, const LoadIntent& intent,
                                       const Progress& end) {
  TextRows result;
  if (end.state != State::succeeded || !end.answer ||
      (*end.answer)["statement_id"].text_or("") != intent.statement_id ||
      !databricks::read_result(connection.workspace, *end.answer, 1, result))
    return std::nullopt;
  const auto count = [&](const char* name) {
    return result.number(std::ranges::find(result.columns, name, &ResultColumn::name) -
                         result.columns.begin());
  };
  if (const auto inserted = count("num_inserted_rows"))
    return ChangeCounts{*inserted, count("num_updated_rows").value_or(0),
                        count("num_deleted_rows").value_or(0)};
  // That is all that a DELETE gives.
  const auto affected = count("num_affected_rows");
  return affected ? std::optional(ChangeCounts{.deleted = *affected}) : std::nullopt;
}

bool lost_a_race(const Progress& end) {
  return end.state == State::failed && end.error.kind == ErrorKind::conflict;
}

/// Once this has succeeded, the rows are there once, whichever attempt loaded them.
Result<Progress> repeat_write(const databricks::Warehouse& warehouse, const LoadIntent& intent) {
  return warehouse.finish(
      WEIR_TRY(warehouse.submit_write(Sql::verbatim(intent.sql), marker_of(intent))));
}

Result<Progress> follow_write(const databricks::Warehouse& warehouse, const LoadIntent& intent,
                              bool patient) {
  const auto follow = [&](const std::string& id) {
    return patient ? warehouse.finish(id) : warehouse.poll(id);
  };
  if (!intent.statement_id.empty()) {
    auto progress = follow(intent.statement_id);
    if (progress || progress.error().kind != ErrorKind::not_found) return progress;
  }
  if (intent.can_repeat && patient) {
    auto progress = repeat_write(warehouse, intent);
    if (progress &&
        (progress->state == State::succeeded || databricks::was_overtaken(progress->error.message)))
      return progress;
  }
  const auto id = WEIR_TRY(
      warehouse.find_write(Sql::verbatim(intent.sql), marker_of(intent), intent.submitted_ms));
  if (!id) return Progress{};
  Progress progress = WEIR_TRY(follow(*id));
  // A repeat that failed, or was cancelled, says nothing about a first attempt that the history
  // lacks so far.
  const bool would_fail_alike =
      progress.error.kind == ErrorKind::invalid || progress.error.kind == ErrorKind::denied;
  return progress.state == State::failed && intent.can_repeat && !would_fail_alike ? Progress{}
                                                                                   : progress;
}

}  // namespace

Result<LoadIntent> LoadIntent::parse(const std::string& detail) {
  const JsonReader in = WEIR_TRY(JsonReader::parse(detail));
  return in.finish(LoadIntent{static_cast<Stage>(in["stage"].choice(stage_names())),
                              in["folder"].text(), in["parts"].texts(), in["rows"].integer(),
                              in["sql"].text(), in["canRepeat"].boolean(),
                              in["submittedAt"].integer(), in["statementId"].text(),
                              in["marker"].text_or(""), in["rowsBefore"].integer_or(0)});
}

std::string LoadIntent::serialize() const {
  return to_text({{"stage", stage_names()[static_cast<size_t>(stage)]},
                  {"folder", folder},
                  {"parts", parts},
                  {"rows", rows},
                  {"sql", sql},
                  {"canRepeat", can_repeat},
                  {"submittedAt", submitted_ms},
                  {"statementId", statement_id},
                  {"marker", marker},
                  {"rowsBefore", rows_before}});
}

Result<Progress> find_outcome(const Connection& connection, const LoadIntent& intent,
                              bool patient) {
  Progress end = WEIR_TRY(follow_write(connection.warehouse, intent, patient));
  if (!intent.can_repeat || !lost_a_race(end)) return end;
  // The winner may have been another attempt at this very write. A repeat loads only what is left.
  constexpr int most_repeats = 3;
  bool may_have_landed = databricks::was_overtaken(end.error.message);
  for (int repeat = 0; patient && repeat < most_repeats; ++repeat) {
    const auto again = repeat_write(connection.warehouse, intent);
    if (again && again->state == State::succeeded) return again;
    if (!again || again->state == State::running) return Progress{};
    may_have_landed = may_have_landed || databricks::was_overtaken(again->error.message);
    if (!lost_a_race(*again)) break;
  }
  return may_have_landed ? Progress{} : end;
}

void note_statement(LoadIntent& intent, const Progress& end) {
  if (intent.statement_id.empty() && end.answer)
    intent.statement_id = (*end.answer)["statement_id"].text_or("");
}

int64_t rows_landed(const Connection& connection, const TableName& table, const LoadIntent& intent,
                    const Progress& end, bool patient) {
  if (!intent.is_direct() || end.state != State::succeeded) return intent.rows;
  if (const auto changes = changes_in(connection, intent, end))
    return changes->inserted + changes->updated;
  if (!intent.can_repeat || !patient) return intent.rows;
  const auto now = count_table(connection, table);
  return now ? std::clamp<int64_t>(*now - intent.rows_before, 0, intent.rows) : intent.rows;
}

Status land(const Connection& connection, const TableName& table, LoadIntent& intent,
            pipeline::Journal& journal) {
  intent.stage = LoadIntent::Stage::submitted;
  intent.submitted_ms = now_ms();
  WEIR_TRY(journal.save_intent(intent.serialize()));
  const auto id = connection.warehouse.submit_write(Sql::verbatim(intent.sql), marker_of(intent));
  Result<Progress> end = Progress{State::failed, id ? Error() : id.error()};
  if (id) {
    intent.statement_id = *id;
    best_effort("saving an intent",
                journal.save_intent(
                    intent.serialize()));  // It runs either way, and the history has it too.
  }
  if (id || id.error().kind == ErrorKind::outcome_unknown)
    end = find_outcome(connection, intent, /*patient=*/true);
  if (!end || end->state == State::running) {
    const std::string cause = id ? "its statement has not been seen to end" : id.error().message;
    return fail(
        ErrorKind::outcome_unknown,
        "the load may or may not have been applied: " + (end ? cause : end.error().message),
        fmt("The pipeline waits until Databricks' query history shows it, or until you say which "
            "with `weir runs resolve {} --landed` or `--failed`.",
            journal.facts().run_id));
  }
  intent.rows = rows_landed(connection, table, intent, *end, /*patient=*/true);
  intent.changes = changes_in(connection, intent, *end);
  note_statement(intent, *end);
  intent.stage =
      end->state == State::succeeded ? LoadIntent::Stage::landed : LoadIntent::Stage::staging;
  best_effort(
      "saving an intent",
      journal.save_intent(intent.serialize()));  // Without it, settling asks Databricks again.
  return end->state == State::succeeded ? Status() : fail(end->error);
}

}  // namespace weir::destinations
