#pragma once

namespace weir::destinations {

/// Makes every kind of destination known to pipeline/. A program calls it once, before all else.
void register_kinds();

}  // namespace weir::destinations
