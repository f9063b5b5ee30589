#include "access/master_key.h"

#include <sodium.h>

#include <algorithm>

#include "base/digest.h"
#include "base/folder.h"
#include "base/ids.h"
#include "base/text.h"

namespace weir::access {
namespace {

constexpr size_t key_size = crypto_aead_xchacha20poly1305_ietf_KEYBYTES;
constexpr size_t nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr size_t tag_size = crypto_aead_xchacha20poly1305_ietf_ABYTES;

const unsigned char* in(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.begin());
}
unsigned char* out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace

std::string random_master_key() { return to_base64(random_bytes(key_size)); }

Result<MasterKey> MasterKey::from_base64(std::string_view text) {
  MasterKey master;
  for (const std::string& one : split(replace_all(trim(text), "\n", ","), ','))
    master.keys_.push_back(weir::from_base64(trim(one)).value_or(""));
  if (master.keys_.empty() || std::ranges::any_of(master.keys_, [](const std::string& key) {
        return key.size() != key_size;
      })) {
    return fail(ErrorKind::invalid, "the master key is not 32 bytes in base64",
                "Make one with: head -c 32 /dev/urandom | base64");
  }
  if (sodium_init() < 0) return fail(ErrorKind::internal, "libsodium cannot start");
  return master;
}

Result<MasterKey> MasterKey::from_file(const std::string& path, bool create) {
  auto text = read_file(path);
  if (!text && text.error().kind == ErrorKind::not_found) {
    if (!create) {
      return fail(ErrorKind::invalid, "the key that secrets were saved with is missing: " + path,
                  "Restore that file, or set WEIR_MASTER_KEY. If the key is lost, delete the "
                  "secrets and set them again.");
    }
    const Status made = write_atomically(path, random_master_key() + "\n",
                                         /*replace=*/false, 0600);
    if (!made && made.error().kind != ErrorKind::conflict) return fail(made.error());
    text = read_file(path);
  }
  return within(path, from_base64(WEIR_TRY(text)));
}

std::string MasterKey::seal(std::string_view plain, const std::string& label) const {
  const std::string nonce = random_bytes(nonce_size);
  std::string cipher(plain.size() + tag_size, '\0');
  crypto_aead_xchacha20poly1305_ietf_encrypt(out(cipher), nullptr, in(plain), plain.size(),
                                             in(label), label.size(), nullptr, in(nonce),
                                             in(keys_.front()));
  return to_base64(nonce + cipher);
}

Result<std::string> MasterKey::open(std::string_view sealed, const std::string& label) const {
  const std::string whole = weir::from_base64(sealed).value_or("");
  for (const std::string& key : keys_) {
    if (whole.size() < nonce_size + tag_size) break;
    const std::string_view cipher = std::string_view(whole).substr(nonce_size);
    std::string plain(cipher.size() - tag_size, '\0');
    if (crypto_aead_xchacha20poly1305_ietf_decrypt(out(plain), nullptr, nullptr, in(cipher),
                                                   cipher.size(), in(label), label.size(),
                                                   in(whole), in(key)) == 0) {
      return plain;
    }
  }
  return fail(ErrorKind::invalid, "it cannot be decrypted with this master key",
              "Use the WEIR_MASTER_KEY or master.key file that it was saved with; a rotation keeps "
              "that in master.key.previous. If it is lost, "
              "delete the secret and set it again.");
}

}  // namespace weir::access
