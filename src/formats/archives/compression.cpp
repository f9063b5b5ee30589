#include "formats/archives/compression.h"

#include <arrow/util/compression.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "model/arrow.h"

namespace weir::formats {
namespace {

int window_bits(Framing framing) { return framing == Framing::gzip ? MAX_WBITS + 16 : -MAX_WBITS; }
const uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.begin());
}
uint8_t* room_in(std::string& text, size_t at) {
  return reinterpret_cast<uint8_t*>(text.data()) + at;
}

std::unexpected<Error> cannot_unpack(size_t most) {
  return fail(ErrorKind::invalid,
              fmt("its compressed data is damaged, or unpacks to over {} MiB", most >> 20));
}

Result<std::string> decompress_snappy(std::string_view bytes, size_t most) {
  // The output's length comes first, as a varint.
  size_t size = 0;
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 5); ++i) {
    size |= static_cast<size_t>(bytes[i] & 0x7F) << (7 * i);
    if ((bytes[i] & 0x80) == 0) break;
  }
  if (bytes.empty() || size > std::min(most, bytes.size() * 32)) return cannot_unpack(most);
  std::string out(size, '\0');
  const auto codec = WEIR_TRY(checked(arrow::util::Codec::Create(arrow::Compression::SNAPPY)));
  if (!codec->Decompress(std::ssize(bytes), bytes_of(bytes), std::ssize(out), room_in(out, 0)).ok())
    return cannot_unpack(most);
  return out;
}

Result<std::string> decompress_stream(arrow::Compression::type type, std::string_view bytes,
                                      size_t most) {
  const auto codec = WEIR_TRY(checked(arrow::util::Codec::Create(type)));
  const auto stream = WEIR_TRY(checked(codec->MakeDecompressor()));
  std::string out;
  while (!stream->IsFinished()) {
    const size_t filled = out.size();
    out.resize(filled + (size_t{128} << 10));
    const auto step =
        stream->Decompress(std::ssize(bytes), bytes_of(bytes),
                           static_cast<int64_t>(out.size() - filled), room_in(out, filled));
    if (!step.ok() || step->bytes_read + step->bytes_written == 0 || filled > most)
      return cannot_unpack(most);
    bytes.remove_prefix(static_cast<size_t>(step->bytes_read));
    out.resize(filled + static_cast<size_t>(step->bytes_written));
  }
  return out;
}

}  // namespace

std::string deflate(std::string_view bytes, Framing framing) {
  z_stream stream{.next_in = bytes_of(bytes), .avail_in = static_cast<uInt>(bytes.size())};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits(framing), 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string out(deflateBound(&stream, bytes.size()), '\0');
  stream.next_out = room_in(out, 0);
  stream.avail_out = static_cast<uInt>(out.size());
  ::deflate(&stream, Z_FINISH);  // Cannot fail, given that much room.
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

Result<std::string> inflate(std::string_view bytes, Framing framing, size_t most) {
  z_stream stream{.next_in = bytes_of(bytes), .avail_in = static_cast<uInt>(bytes.size())};
  if (inflateInit2(&stream, window_bits(framing)) != Z_OK) return cannot_unpack(most);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> release(&stream, inflateEnd);
  std::string out;
  for (int code = Z_OK; code != Z_STREAM_END;) {
    if (code != Z_OK || out.size() >= most) return cannot_unpack(most);
    out.resize(std::min(most, std::max(out.size() * 2, bytes.size() * 4 + 64)));
    stream.next_out = room_in(out, stream.total_out);
    stream.avail_out = static_cast<uInt>(out.size() - stream.total_out);
    code = ::inflate(&stream, Z_NO_FLUSH);
    if (code == Z_OK && stream.avail_out > 0) return cannot_unpack(most);  // Cut short.
  }
  out.resize(stream.total_out);
  return out;
}

Result<std::string> decompress(Codec codec, std::string_view bytes, size_t most) {
  if (codec == Codec::snappy) return decompress_snappy(bytes, most);
  return decompress_stream(
      codec == Codec::zstd ? arrow::Compression::ZSTD : arrow::Compression::BZ2, bytes, most);
}

}  // namespace weir::formats
