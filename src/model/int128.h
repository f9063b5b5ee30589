#pragma once

#include <cstdint>

namespace weir {

/// Holds a decimal's unscaled value.
__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

}  // namespace weir
