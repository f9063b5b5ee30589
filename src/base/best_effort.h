#pragma once

#include <string_view>

#include "base/result.h"

namespace weir {

/// From now on `best_effort` logs failures. A server does this, and a command under WEIR_DEBUG.
void log_ignored_failures();

namespace detail {
void log_ignored(std::string_view what, const Error& error);
}  // namespace detail

/// Lets a step fail, where the work is right without it or a later run makes up for it. `what`
/// names the step in the log.
template <class T>
void best_effort(std::string_view what, const Result<T>& result) {
  if (!result) detail::log_ignored(what, result.error());
}

}  // namespace weir
