#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/folder.h"

namespace weir {

/// A folder that is removed when the test ends.
class TestFolder {
 public:
  TestFolder();

  const std::string& path() const { return scratch_->path(); }
  Scratch& scratch() const { return *scratch_; }

  /// Writes a file inside, and returns its path.
  std::string write(const std::string& name, std::string_view bytes) const;

 private:
  std::unique_ptr<Scratch> scratch_;
};

/// The folder of public test files, from `WEIR_TEST_DATA`.
std::optional<std::string> public_test_data();

}  // namespace weir
