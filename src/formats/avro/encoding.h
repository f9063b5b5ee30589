#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

// Avro's binary encoding, and the framing of its container files.
namespace weir::formats::avro {

constexpr std::string_view magic = "Obj\x01";

/// Takes values off the front of some bytes. After any fault it stays `damaged`, and yields zeros
/// and empty texts.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  bool damaged() const { return damaged_; }
  size_t left() const { return rest_.size(); }
  /// Records a fault unless `holds`. Returns whether there has been none.
  bool require(bool holds) {
    damaged_ = damaged_ || !holds;
    return !damaged_;
  }

  std::string_view raw(size_t size) {
    const std::string_view bytes = rest_.substr(0, require(size <= rest_.size()) ? size : 0);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  int64_t integer() {
    uint64_t zigzag = 0;
    for (int shift = 0; shift < 70; shift += 7) {
      const std::string_view byte = raw(1);
      if (damaged_) break;
      zigzag |= static_cast<uint64_t>(byte[0] & 0x7F) << shift;
      if ((byte[0] & 0x80) == 0) return static_cast<int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
    }
    damaged_ = true;
    return 0;
  }

  std::string_view bytes() { return raw(static_cast<size_t>(integer())); }

  template <class Real>
  Real real() {
    Real value = 0;
    const std::string_view bytes = raw(sizeof value);
    if (!damaged_) std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  /// Calls `read_item` for each item of an array or map.
  void items(auto read_item) {
    for (int64_t count = integer(); count != 0 && !damaged_; count = integer()) {
      if (count < 0) integer();  // The size in bytes of this run of items.
      for (; count != 0 && !damaged_; count += count < 0 ? 1 : -1) read_item();
    }
  }

 private:
  std::string_view rest_;
  bool damaged_ = false;
};

/// What a container file starts with.
struct FileHeader {
  std::string schema;
  std::string codec;
  std::string marker;  // Ends each block.

  /// Nothing where the bytes do not start with a whole header.
  static std::optional<FileHeader> read(Cursor& in);

  /// The records' bytes in one of the file's blocks. Fails where they are more than `most`.
  Result<std::string> unpack(std::string_view block, size_t most) const;
};

}  // namespace weir::formats::avro
