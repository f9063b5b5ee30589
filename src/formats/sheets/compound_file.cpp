#include "formats/sheets/compound_file.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/text.h"
#include "formats/archives/archive.h"

namespace weir::formats {
namespace {

constexpr uint32_t first_special_sector = 0xFFFFFFFA;  // From here on they mean "none" or "end".
constexpr size_t directory_entry_size = 128;
constexpr size_t mini_sector_size = 64;

/// All ones where it is not all there.
uint32_t word_at(std::string_view bytes, size_t offset) {
  uint32_t word = UINT32_MAX;
  if (offset + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

/// Sectors of one size, and the table that gives the next of each.
struct Sectors {
  std::string_view bytes;
  size_t size = 0;
  std::string table;

  /// Shorter than a sector where the bytes end in it.
  std::string_view at(uint32_t sector) const {
    return bytes.substr(std::min(size_t{sector} * size, bytes.size()), size);
  }

  /// The first `wanted` bytes of a chain, or without that all of it. Nothing where it is broken.
  std::optional<std::string> chain(uint32_t sector, std::optional<size_t> wanted = {}) const {
    std::string out;
    std::vector<bool> is_seen(bytes.size() / size + 1);
    for (; sector < first_special_sector && out.size() < wanted.value_or(SIZE_MAX);
         sector = word_at(table, size_t{sector} * 4)) {
      if (at(sector).empty() || is_seen[sector] || out.size() % size != 0) return std::nullopt;
      is_seen[sector] = true;
      out += at(sector);
    }
    if (out.size() < wanted.value_or(0)) return std::nullopt;
    out.resize(wanted.value_or(out.size()));
    return out;
  }
};

/// The header lists the table's first sectors, and a chain of its own lists the rest.
std::string allocation_table(std::string_view header, const Sectors& sectors) {
  std::string list(header.substr(76, 436));
  const size_t count =
      std::min<size_t>(word_at(header, 44), sectors.bytes.size() / sectors.size + 1);
  for (uint32_t next = word_at(header, 68);
       list.size() / 4 < count && sectors.at(next).size() == sectors.size;
       next = word_at(sectors.at(next), sectors.size - 4))
    list += sectors.at(next).substr(0, sectors.size - 4);
  std::string table;
  for (size_t i = 0; i < count; ++i) {
    table += sectors.at(word_at(list, i * 4));
    table.resize((i + 1) * sectors.size, '\xFF');
  }
  return table;
}

/// The root's children are a binary tree. An embedded workbook has the same name, further down.
std::string_view find_entry(std::string_view directory, std::string_view name) {
  std::vector<uint32_t> waiting = {word_at(directory, 76)};
  const size_t count = directory.size() / directory_entry_size;
  for (size_t visits = 0; !waiting.empty() && visits < count;) {
    const uint32_t index = waiting.back();
    waiting.pop_back();
    if (index >= count) continue;
    ++visits;
    const std::string_view entry =
        directory.substr(index * directory_entry_size, directory_entry_size);
    std::string own(entry.substr(0, std::min<size_t>(word_at(entry, 64) & 0xFFFF, 64)));
    std::erase(own, '\0');
    if (equal_ignoring_case(own, name)) return entry;
    waiting.insert(waiting.end(), {word_at(entry, 68), word_at(entry, 72)});
  }
  return {};
}

}  // namespace

Result<std::optional<std::string>> read_stream(const InputFile& input, std::string_view file,
                                               std::string_view name) {
  const uint32_t shift = word_at(file, 30) & 0xFFFF;
  if (!file.starts_with(compound_file_magic) || (shift != 9 && shift != 12) ||
      file.size() <= size_t{1} << shift)
    return damaged(input, "it has no whole header");
  Sectors sectors{file.substr(size_t{1} << shift), size_t{1} << shift};
  sectors.table = allocation_table(file, sectors);
  const auto directory = sectors.chain(word_at(file, 48));
  if (!directory || directory->size() < directory_entry_size)
    return damaged(input, "it lacks its directory");
  const std::string_view entry = find_entry(*directory, name);
  if (entry.empty()) return std::nullopt;

  const uint32_t start = word_at(entry, 116);
  const size_t size = word_at(entry, 120);
  std::optional<std::string> stream;
  if (size >= word_at(file, 56)) {
    stream = sectors.chain(start, size);
  } else if (const auto small = sectors.chain(word_at(*directory, 116))) {
    // Small streams share the root's own, in sectors of their own.
    stream = Sectors{*small, mini_sector_size, sectors.chain(word_at(file, 60)).value_or("")}.chain(
        start, size);
  }
  if (!stream) return damaged(input, "a part of its workbook is missing");
  return stream;
}

}  // namespace weir::formats
