#pragma once

#include "pipeline/context.h"
#include "taps/tap.h"
#include "taps/tap_history.h"

// Takes a tap's cursor back with its rows. A rollback or a reset does not touch the cursor: it is
// worked out from the rows that are left whenever it is needed, so no crash can part the two.
namespace weir::taps {

/// The checkpoint of the tap's latest load that its pipeline still has. What it loaded into an
/// earlier target counts as still there.
Result<Checkpoint> standing_checkpoint(const pipeline::Context& context, const Tap& tap);

/// Where the tap's next run goes on from. It has no batch where that is not the saved cursor.
Result<Cursor> current_cursor(const pipeline::Context& context, const Tap& tap);

}  // namespace weir::taps
