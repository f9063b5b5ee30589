#include "base/digest.h"

#include <sodium.h>
#include <xxhash.h>

#include "base/text.h"

namespace weir {
namespace {

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.begin());
}
unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string sha256(std::string_view bytes) {
  std::string digest(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(room_in(digest), bytes_of(bytes), bytes.size());
  return to_hex(digest);
}

std::string to_base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes_of(bytes), bytes.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

Result<std::string> from_base64(std::string_view text) {
  const std::string terminated(text);
  std::string bytes(text.size() + 1, '\0');
  size_t size = 0;
  if (sodium_base642bin(room_in(bytes), bytes.size(), terminated.c_str(), text.size(), " \r\n",
                        &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0) {
    return fail(ErrorKind::invalid, "the text is not base64");
  }
  bytes.resize(size);
  return bytes;
}

Fingerprint::Fingerprint() : state_(XXH3_createState(), XXH3_freeState) {
  XXH3_128bits_reset(state_.get());
}

void Fingerprint::add(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

std::string Fingerprint::hex() const {
  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(state_.get()));
  return to_hex({reinterpret_cast<const char*>(digest.digest), sizeof digest.digest});
}

}  // namespace weir
