#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace weir::access {

/// The key that secrets are encrypted with (XChaCha20-Poly1305).
class MasterKey {
 public:
  static Result<MasterKey> from_base64(std::string_view text);

  /// Reads the key file. With `create`, a missing one is made, readable by its owner alone.
  static Result<MasterKey> from_file(const std::string& path, bool create);

  /// Encrypts to base64. The result opens only under the same `label`, so that one secret's
  /// ciphertext cannot be passed off as another's.
  std::string seal(std::string_view plain, const std::string& label) const;
  Result<std::string> open(std::string_view sealed, const std::string& label) const;

 private:
  explicit MasterKey(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string bytes_;
};

}  // namespace weir::access
