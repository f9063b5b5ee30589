#include "taps/rewinding.h"

#include "base/unicode.h"
#include "base/wording.h"
#include "pipeline/definition_store.h"
#include "pipeline/destination.h"
#include "pipeline/repeats/table_history.h"
#include "pipeline/run_store.h"
#include "pipeline/target.h"

namespace weir::taps {
namespace {

/// Tells which of a tap's loads have been taken out of its pipeline again.
class TargetRows {
 public:
  TargetRows(const pipeline::Context& context, const Tap& tap) : context_(context), tap_(tap) {}

  Result<bool> has(const Checkpoint& checkpoint) {
    if (unicode_lower(checkpoint.pipeline) != unicode_lower(tap_.target_pipeline)) return true;
    const pipeline::Run load =
        WEIR_TRY(pipeline::RunStore(context_.database).get(checkpoint.load_id));
    if (load.fingerprint.empty()) return false;
    if (load.written.table.snapshot_id.empty())
      return WEIR_TRY(pipeline::RunStore(context_.database).undos_of(load.id)).empty();
    if (!destination_) {
      const auto definition =
          WEIR_TRY(pipeline::DefinitionStore(context_.database).find(tap_.target_pipeline));
      if (!definition) return true;  // It was deleted, and its data was kept.
      destination_ = WEIR_TRY(pipeline::open_destination(context_, *definition));
      // This reads the table once for all the questions that follow.
      WEIR_TRY(destination_->existing_columns());
    }
    return !WEIR_TRY(
        pipeline::was_taken_back(context_, *destination_, load.id, load.written.table));
  }

 private:
  const pipeline::Context& context_;
  const Tap& tap_;
  std::unique_ptr<pipeline::Destination> destination_;
};

}  // namespace

Result<Checkpoint> standing_checkpoint(const pipeline::Context& context, const Tap& tap) {
  constexpr int64_t page_size = 16;
  TapHistory history(context.database, tap.name);
  TargetRows rows(context, tap);
  for (int64_t before = INT64_MAX;;) {
    const std::vector<Checkpoint> page = WEIR_TRY(history.checkpoints(before, page_size));
    if (page.empty()) return history.first_checkpoint();
    for (const Checkpoint& checkpoint : page) {
      if (WEIR_TRY(
              within("cannot tell which of the tap's rows the table has", rows.has(checkpoint))))
        return checkpoint;
    }
    before = page.back().position;
  }
}

Result<Cursor> current_cursor(const pipeline::Context& context, const Tap& tap) {
  Cursor saved = WEIR_TRY(TapHistory(context.database, tap.name).cursor());
  const Checkpoint standing = WEIR_TRY(standing_checkpoint(context, tap));
  if (standing.load_id == saved.load_id) return saved;
  if (!standing.value && !saved.value.empty()) {
    return fail(ErrorKind::conflict,
                fmt("the table has gone back to the rows of run {}, whose cursor was not kept",
                    standing.load_id),
                fmt("See how far the table's rows go, and say so with `weir tap set-cursor {}`.",
                    shell_word(tap.name)));
  }
  return Cursor{.value = standing.value.value_or(""),
                .moved_ms = saved.moved_ms,
                .load_id = standing.load_id};
}

}  // namespace weir::taps
