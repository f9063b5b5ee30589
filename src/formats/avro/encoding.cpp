#include "formats/avro/encoding.h"

#include <zlib.h>

#include "base/text.h"
#include "base/wording.h"
#include "formats/archives/compression.h"

namespace weir::formats::avro {
namespace {

/// Avro follows Snappy's bytes with the CRC-32 of the unpacked ones, highest byte first.
Result<std::string> unpack_with_checksum(std::string_view block, size_t most) {
  const size_t size = block.size() < 4 ? 0 : block.size() - 4;
  std::string bytes = WEIR_TRY(decompress(Codec::snappy, block.substr(0, size), most));
  uLong stated = 0;
  for (const char byte : block.substr(size)) stated = stated << 8 | static_cast<uint8_t>(byte);
  if (stated != crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()))
    return fail(ErrorKind::invalid, "its compressed data is damaged: a checksum is wrong");
  return bytes;
}

}  // namespace

std::optional<FileHeader> FileHeader::read(Cursor& in) {
  in.require(in.raw(magic.size()) == magic);
  FileHeader header;
  in.items([&] {
    const std::string_view key = in.bytes();
    const std::string_view value = in.bytes();
    if (key == "avro.schema") header.schema = value;
    if (key == "avro.codec") header.codec = value;
  });
  header.marker = in.raw(16);
  return in.damaged() ? std::nullopt : std::optional(std::move(header));
}

Result<std::string> FileHeader::unpack(std::string_view block, size_t most) const {
  if (codec.empty() || codec == "null") return std::string(block);
  if (codec == "deflate") return inflate(block, Framing::raw, most);
  if (codec == "snappy") return unpack_with_checksum(block, most);
  if (codec == "zstandard") return decompress(Codec::zstd, block, most);
  if (codec == "bzip2") return decompress(Codec::bzip2, block, most);
  return fail(ErrorKind::unsupported, fmt("Weir cannot read the Avro codec {}", in_quotes(codec)),
              "Write the file with deflate, snappy, zstandard, bzip2 or no codec.");
}

}  // namespace weir::formats::avro
