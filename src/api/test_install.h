#pragma once

#include <memory>

#include "api/install.h"
#include "destinations/kinds.h"
#include "testing/files.h"
#include "testing/matchers.h"

namespace weir::api {

/// Registers the kinds of destination before any test runs, as `main` does.
class RegisteredKinds final : public ::testing::Environment {
  void SetUp() override { destinations::register_kinds(); }
};
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
inline const auto* const registered_kinds =
    ::testing::AddGlobalTestEnvironment(new RegisteredKinds);

/// An install in a home of its own, which reads no variable but these.
inline std::unique_ptr<Install> test_install(const TestFolder& folder,
                                             const TextMap& variables = {}) {
  const auto environment = [&](const std::string& name) {
    return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
  };
  return must(Install::open(must(load_settings(folder.path() + "/home", environment))));
}

}  // namespace weir::api
