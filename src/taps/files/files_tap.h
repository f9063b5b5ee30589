#pragma once

#include "taps/extractor.h"

namespace weir::taps {

/// Taps that follow a folder, or a prefix in a cloud's store.
TapKind files_tap_kind();

}  // namespace weir::taps
