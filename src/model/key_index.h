#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

/// Maps keys to the latest position at which each was seen. Exact, and compact enough for tens of
/// millions of keys: about 30 bytes each besides the key itself. Lookups are safe side by side.
class KeyIndex {
 public:
  void add(std::string_view key, int64_t position);
  std::optional<int64_t> last_position(std::string_view key) const;

  int64_t size() const { return size_; }

 private:
  static constexpr uint64_t empty = UINT64_MAX;

  size_t slot_of(std::string_view key) const;
  std::string_view key_at(uint64_t offset) const;
  int64_t position_at(uint64_t offset) const;
  void grow();

  std::string entries_;  // Each a position, a length and a key.
  std::vector<uint64_t> slots_ = std::vector<uint64_t>(1024, empty);  // Offsets into `entries_`.
  int64_t size_ = 0;
};

}  // namespace weir
