#pragma once

#include <cstddef>
#include <cstdint>

// What keeps a load's memory bounded. docs/loading.md states these.
namespace weir::formats {

constexpr size_t longest_record = size_t{64} << 20;
constexpr size_t most_columns = 10'000;
constexpr int deepest_nesting = 100;

/// Past these, nested JSON stays text.
constexpr int deepest_struct = 16;           // Levels of objects and arrays in a column.
constexpr size_t most_struct_fields = 256;   // Different keys at one path.
constexpr size_t most_nested_fields = 1000;  // In one column, at all levels.

constexpr int deepest_packing = 3;  // As a tar.gz inside a zip is.
constexpr size_t most_packed_files = 100'000;
/// Real tables pack ten or twenty to one. Past this size, this ratio shows a bomb.
constexpr int64_t suspect_unpacked_bytes = int64_t{256} << 20;
constexpr int64_t highest_packing_ratio = 500;

/// Sparse rows could otherwise turn a small piece of a file into gigabytes of empty cells.
constexpr size_t most_block_cells = size_t{1} << 19;

/// Fewer files than this are opened faster than a thread starts.
constexpr size_t fewest_files_for_a_core = 16;

/// Small enough that a piece and what is made of it stay in a core's own cache.
constexpr int64_t piece_size = int64_t{256} << 10;

}  // namespace weir::formats
