#include "testing/matchers.h"

#include "base/text.h"

namespace weir {

void PrintTo(const Error& error, std::ostream* out) { *out << error.describe(); }

void fail_test(const Error& error, std::source_location where) {
  throw std::runtime_error(fmt("{}:{}: {}", where.file_name(), where.line(), error.describe()));
}

::testing::AssertionResult is_error(const Error* error, ErrorKind kind, std::string_view words) {
  if (error == nullptr) return ::testing::AssertionFailure() << "it succeeded";
  if (error->kind == kind && error->describe().contains(words))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "it failed with kind " << static_cast<int>(error->kind) << ": " << error->describe();
}

}  // namespace weir
