#pragma once

#include <string>

#include "taps/spooling.h"

// Taps that post their cursor to an endpoint, which answers with rows and the next cursor.
namespace weir::taps {

TapKind http_tap_kind();

/// Reads `{type, data, state?, logs?}` from a file, without holding `data` in memory.
Status unpack_reply(const std::string& reply_path, Spooled& fetched);

}  // namespace weir::taps
