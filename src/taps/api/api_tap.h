#pragma once

#include "taps/extractor.h"

namespace weir::taps {

/// Taps that page through a JSON API, as their `api` block describes it.
TapKind api_tap_kind();

}  // namespace weir::taps
