#pragma once

#include "api/reply_text.h"

namespace weir::cli {
using api::TextTable;
}  // namespace weir::cli
