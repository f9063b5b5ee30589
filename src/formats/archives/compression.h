#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/result.h"

// Compression of what fits in memory. Unpacking fails where it would give more than `most` bytes.
namespace weir::formats {

/// Far above any real metadata file.
constexpr size_t largest_unpacked = size_t{1} << 30;

enum class Framing { raw, gzip };

std::string deflate(std::string_view bytes, Framing framing);
Result<std::string> inflate(std::string_view bytes, Framing framing,
                            size_t most = largest_unpacked);

enum class Codec { snappy, zstd, bzip2 };

Result<std::string> decompress(Codec codec, std::string_view bytes, size_t most = largest_unpacked);

}  // namespace weir::formats
