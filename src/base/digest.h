#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

struct XXH3_state_s;

namespace weir {

/// In lower-case hex.
std::string sha256(std::string_view bytes);

std::string to_base64(std::string_view bytes);
Result<std::string> from_base64(std::string_view text);

/// Recognises content that was seen before, at memory speed (XXH3-128). Not for secrets.
class Fingerprint {
 public:
  Fingerprint();
  void add(std::string_view bytes);
  std::string hex() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace weir
