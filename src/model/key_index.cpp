#include "model/key_index.h"

#include <cstring>
#include <utility>

namespace weir {
namespace {

constexpr size_t length_offset = sizeof(int64_t);
constexpr size_t key_offset = length_offset + sizeof(uint32_t);

}  // namespace

std::string_view KeyIndex::key_at(uint64_t offset) const {
  uint32_t length = 0;
  std::memcpy(&length, &entries_[offset + length_offset], sizeof length);
  return {&entries_[offset + key_offset], length};
}

int64_t KeyIndex::position_at(uint64_t offset) const {
  int64_t position = 0;
  std::memcpy(&position, &entries_[offset], sizeof position);
  return position;
}

size_t KeyIndex::slot_of(std::string_view key) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = std::hash<std::string_view>()(key) & mask;
  while (slots_[slot] != empty && key_at(slots_[slot]) != key) slot = (slot + 1) & mask;
  return slot;
}

void KeyIndex::grow() {
  for (const uint64_t offset :
       std::exchange(slots_, std::vector<uint64_t>(slots_.size() * 2, empty))) {
    if (offset != empty) slots_[slot_of(key_at(offset))] = offset;
  }
}

void KeyIndex::add(std::string_view key, int64_t position) {
  if (static_cast<size_t>(size_) * 2 >= slots_.size()) grow();
  uint64_t& offset = slots_[slot_of(key)];
  if (offset != empty) {
    if (position > position_at(offset)) std::memcpy(&entries_[offset], &position, sizeof position);
    return;
  }
  offset = entries_.size();
  const auto length = static_cast<uint32_t>(key.size());
  entries_.append(reinterpret_cast<const char*>(&position), sizeof position);
  entries_.append(reinterpret_cast<const char*>(&length), sizeof length).append(key);
  ++size_;
}

std::optional<int64_t> KeyIndex::last_position(std::string_view key) const {
  const uint64_t offset = slots_[slot_of(key)];
  return offset == empty ? std::nullopt : std::optional(position_at(offset));
}

}  // namespace weir
