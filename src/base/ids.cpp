#include "base/ids.h"

#include <sodium.h>

#include <cstdlib>

#include "base/text.h"

namespace weir {

std::string random_bytes(size_t count) {
  static const bool ready = sodium_init() >= 0;
  if (!ready) std::abort();  // Without randomness, neither ids nor keys would be safe.
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

std::string random_uuid() {
  std::string bytes = random_bytes(16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return uuid_text(bytes);
}

std::string uuid_text(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (const size_t at : {20, 16, 12, 8}) {
    if (at < text.size()) text.insert(at, "-");
  }
  return text;
}

int64_t random_positive() {
  uint64_t bits = 0;
  for (const unsigned char byte : random_bytes(8)) bits = bits << 8 | byte;
  return bits >> 1 == 0 ? 1 : static_cast<int64_t>(bits >> 1);
}

}  // namespace weir
