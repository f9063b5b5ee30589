#include "api/taps/operations.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "taps/extractor.h"
#include "taps/rewinding.h"
#include "taps/settling.h"

namespace weir::api {
namespace {

struct TapState {
  std::string name;
  Json state;
  Instant updated_at;
  WEIR_RECORD("TapState", name, state, unless_empty(updated_at));

  std::string text() const {
    if (state.is_null()) return "No cursor: the next run starts from the beginning.\n";
    return printable(state.is_string() ? std::string(trim(state.get<std::string>()))
                                       : to_text(state)) +
           "\n";
  }
};

TapState cursor_reply(const taps::Tap& tap, const taps::Cursor& cursor) {
  if (cursor.value.empty()) return {tap.name};
  // A command's cursor is any text, which must come back as it is.
  const auto parsed = parse_json(cursor.value);
  const bool is_json =
      parsed && (tap.extractor->cursor_form() == taps::CursorForm::json || parsed->is_object());
  return {tap.name, is_json ? *parsed : Json(cursor.value), {cursor.moved_ms}};
}

Result<TapState> show_cursor(const Call& call) {
  const taps::Tap tap = WEIR_TRY(named_tap(call, "tap:read"));
  taps::settle_idle_tap(call.context, tap.name);
  return cursor_reply(tap, WEIR_TRY(taps::current_cursor(call.context, tap)));
}

Result<TapState> reset_cursor(const Call& call) {
  const taps::Tap tap = WEIR_TRY(named_tap(call, "tap:update"));
  return cursor_reply(tap, WEIR_TRY(taps::set_cursor(call.context, tap, "")));
}

Result<TapState> put_cursor(const Call& call) {
  if (call.input["reset"].boolean_or(false)) return reset_cursor(call);
  const taps::Tap tap = WEIR_TRY(named_tap(call, "tap:update"));
  const JsonReader state = call.input["state"];
  const bool takes_text = tap.extractor->cursor_form() == taps::CursorForm::text;
  std::string value = call.input["value"].text_or("");
  if (state.present()) value = takes_text && state.is_text() ? state.text() : state.source();
  if (value.empty() || (!takes_text && !parse_json(value))) {
    return fail(ErrorKind::usage, value.empty() ? "no cursor was given" : "the cursor is not JSON",
                "Give what the tap itself would save, such as {\"after\": 41}.");
  }
  return cursor_reply(tap, WEIR_TRY(taps::set_cursor(call.context, tap, value)));
}

}  // namespace

std::vector<Operation> tap_cursor_operations() {
  using enum ParameterKind;
  return {
      {.command = "tap cursor",
       .summary = "Show where a tap's next run goes on from",
       .parameters = {tap_parameter()},
       .capability = "tap:read",
       .route = "GET /api/v1/tap/state",
       .tool = "get_tap_state",
       .handler = show_cursor,
       .guidance = "The state is null until a run has saved one."},
      {.command = "tap set-cursor",
       .summary = "Move a tap's cursor",
       .details = "In a pipeline that appends, moving it back loads rows a second time.",
       .parameters = {tap_parameter(),
                      {"value", text, "VALUE",
                       "The cursor as text: JSON, or anything for a command"},
                      {"state", document, "", "The cursor as an object"},
                      {"reset", flag, "", "Remove the cursor instead"}},
       .effect = Effect::discards,
       .capability = "tap:update",
       .route = "POST /api/v1/tap/state",
       .tool = "set_tap_state",
       .handler = put_cursor,
       .guidance = "Runs move it themselves, so do this only when asked to. Moving it back loads "
                   "rows a second time, unless the pipeline merges.",
       .audit = "tap/set-cursor"},
      {.command = "tap reset-cursor",
       .summary = "Make a tap's next run start from the beginning",
       .details = "In a pipeline that appends, that loads its rows a second time.",
       .parameters = {tap_parameter()},
       .effect = Effect::discards,
       .capability = "tap:update",
       .route = "DELETE /api/v1/tap/state",
       .handler = reset_cursor,
       .audit = "tap/reset-cursor"}};
}

}  // namespace weir::api
