#include "iceberg/format/avro_writer.h"

#include "base/ids.h"
#include "formats/archives/compression.h"

namespace weir::iceberg::avro {

Writer::Writer(const std::string& schema, TextMap metadata) : marker_(random_bytes(16)) {
  metadata["avro.schema"] = schema;
  metadata["avro.codec"] = "deflate";
  raw("Obj\x01");
  integer(std::ssize(metadata));
  for (const auto& [key, value] : metadata) {
    bytes(key);
    bytes(value);
  }
  integer(0);
  raw(marker_);
  file_ = std::exchange(block_, {});
}

void Writer::integer(int64_t value) {
  uint64_t zigzag = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) block_ += static_cast<char>(zigzag | 0x80);
  block_ += static_cast<char>(zigzag);
}

void Writer::bytes(std::string_view value) {
  integer(std::ssize(value));
  raw(value);
}

bool Writer::maybe(bool present) {
  integer(present ? 1 : 0);
  return present;
}

void Writer::maybe_integer(std::optional<int64_t> value) {
  if (maybe(value.has_value())) integer(*value);
}

void Writer::maybe_bytes(const std::optional<std::string>& value) {
  if (maybe(value.has_value())) bytes(*value);
}

void Writer::end_record() {
  ++records_;
  if (block_.size() >= size_t{64} << 10) flush();
}

void Writer::flush() {
  if (records_ == 0) return;
  const std::string packed = formats::deflate(std::exchange(block_, {}), formats::Framing::raw);
  integer(std::exchange(records_, 0));
  bytes(packed);
  raw(marker_);
  file_ += std::exchange(block_, {});
}

std::string Writer::finish() {
  flush();
  return std::move(file_);
}

}  // namespace weir::iceberg::avro
