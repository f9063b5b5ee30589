#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ostream>
#include <source_location>
#include <stdexcept>

#include "base/result.h"

namespace weir {

void PrintTo(const Error& error, std::ostream* out);

/// Ends the test with the error and the caller's place.
[[noreturn]] void fail_test(const Error& error, std::source_location where);

/// The value of a result that the test needs in order to go on.
template <class T>
T must(Result<T> result, std::source_location where = std::source_location::current()) {
  if (!result) fail_test(result.error(), where);
  return *std::move(result);
}

::testing::AssertionResult is_error(const Error* error, ErrorKind kind, std::string_view words);

/// Whether `result` is an error of `kind` whose message or fix contains `words`.
template <class T>
::testing::AssertionResult fails_with(const Result<T>& result, ErrorKind kind,
                                      std::string_view words = {}) {
  return is_error(result ? nullptr : &result.error(), kind, words);
}

}  // namespace weir
