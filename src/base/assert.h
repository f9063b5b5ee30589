#pragma once

namespace weir::detail {

[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace weir::detail

/// Ends the process unless an invariant holds, in every build. A crash is safe, since the next
/// run recovers from it; going on with a broken invariant could write wrong rows. Never use it for
/// what input or another system can cause.
#define WEIR_ASSERT(...) \
  ((__VA_ARGS__) ? void() : ::weir::detail::assertion_failed(#__VA_ARGS__, __FILE__, __LINE__))
