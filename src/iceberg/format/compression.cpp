#include "iceberg/format/compression.h"

#include <arrow/util/compression.h>
#define ZLIB_CONST
#include <zlib.h>

#include <memory>

#include "base/text.h"
#include "base/wording.h"
#include "model/arrow.h"

namespace weir::iceberg {
namespace {

constexpr size_t largest_output = size_t{1} << 30;

int window_bits(Framing framing) { return framing == Framing::gzip ? MAX_WBITS + 16 : -MAX_WBITS; }
const uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.begin());
}
uint8_t* room_in(std::string& text, size_t at) {
  return reinterpret_cast<uint8_t*>(text.data()) + at;
}

std::unexpected<Error> damaged() {
  return fail(ErrorKind::invalid, "its compressed data is damaged, or unpacks to over 1 GiB");
}

Result<std::string> decompress_snappy(std::string_view bytes) {
  // The output's length comes first, as a varint; Avro adds a checksum of four bytes at the end.
  size_t size = 0;
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 5); ++i) {
    size |= static_cast<size_t>(bytes[i] & 0x7F) << (7 * i);
    if ((bytes[i] & 0x80) == 0) break;
  }
  if (bytes.size() < 5 || size > std::min(largest_output, bytes.size() * 32)) return damaged();
  std::string out(size, '\0');
  const auto codec = WEIR_TRY(checked(arrow::util::Codec::Create(arrow::Compression::SNAPPY)));
  if (!codec->Decompress(std::ssize(bytes) - 4, bytes_of(bytes), std::ssize(out), room_in(out, 0))
           .ok())
    return damaged();
  return out;
}

Result<std::string> decompress_zstd(std::string_view bytes) {
  const auto codec = WEIR_TRY(checked(arrow::util::Codec::Create(arrow::Compression::ZSTD)));
  const auto stream = WEIR_TRY(checked(codec->MakeDecompressor()));
  std::string out;
  while (!stream->IsFinished()) {
    const size_t filled = out.size();
    out.resize(filled + (size_t{128} << 10));
    const auto step =
        stream->Decompress(std::ssize(bytes), bytes_of(bytes),
                           static_cast<int64_t>(out.size() - filled), room_in(out, filled));
    if (!step.ok() || step->bytes_read + step->bytes_written == 0 || filled > largest_output)
      return damaged();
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

Result<std::string> inflate(std::string_view bytes, Framing framing) {
  z_stream stream{.next_in = bytes_of(bytes), .avail_in = static_cast<uInt>(bytes.size())};
  if (inflateInit2(&stream, window_bits(framing)) != Z_OK) return damaged();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> release(&stream, inflateEnd);
  std::string out;
  for (int code = Z_OK; code != Z_STREAM_END;) {
    if (code != Z_OK || out.size() >= largest_output) return damaged();
    out.resize(std::min(largest_output, std::max(out.size() * 2, bytes.size() * 4 + 64)));
    stream.next_out = room_in(out, stream.total_out);
    stream.avail_out = static_cast<uInt>(out.size() - stream.total_out);
    code = ::inflate(&stream, Z_NO_FLUSH);
    if (code == Z_OK && stream.avail_out > 0) return damaged();  // Cut short.
  }
  out.resize(stream.total_out);
  return out;
}

Result<std::string> decompress_avro_block(std::string_view codec, std::string_view bytes) {
  if (codec.empty() || codec == "null") return std::string(bytes);
  if (codec == "deflate") return inflate(bytes, Framing::raw);
  if (codec == "snappy") return decompress_snappy(bytes);
  if (codec == "zstandard") return decompress_zstd(bytes);
  return fail(ErrorKind::unsupported, fmt("Weir cannot read the Avro codec {}", in_quotes(codec)));
}

}  // namespace weir::iceberg
