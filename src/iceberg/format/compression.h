#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace weir::iceberg {

enum class Framing { raw, gzip };

std::string deflate(std::string_view bytes, Framing framing);

/// These refuse to unpack more than 1 GiB, far above any real metadata.
Result<std::string> inflate(std::string_view bytes, Framing framing);
Result<std::string> decompress_avro_block(std::string_view codec, std::string_view bytes);

}  // namespace weir::iceberg
