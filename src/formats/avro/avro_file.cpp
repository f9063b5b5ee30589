#include "formats/avro/avro_file.h"

#include <arrow/record_batch.h>

#include <algorithm>

#include "formats/archives/archive.h"
#include "formats/avro/encoding.h"
#include "formats/avro/records.h"
#include "formats/avro/schema.h"
#include "formats/limits.h"

namespace weir::formats {
namespace {

constexpr size_t largest_avro_block = size_t{256} << 20;
constexpr int64_t longest_avro_header = int64_t{16} << 20;

struct AvroStart {
  avro::FileHeader header;
  int64_t size = 0;
};

Result<AvroStart> read_avro_start(const InputFile& input) {
  for (const int64_t wanted : {int64_t{16} << 10, longest_avro_header}) {
    const std::string bytes = WEIR_TRY(read_slice(input, 0, wanted));
    avro::Cursor in(bytes);
    if (auto header = avro::FileHeader::read(in))
      return AvroStart{*std::move(header), static_cast<int64_t>(bytes.size() - in.left())};
  }
  return damaged(input, "it has no whole Avro header");
}

/// Where a block's records are, which the file's marker follows.
struct AvroBlock {
  int64_t rows = 0;
  int64_t begin = 0;
  int64_t end = 0;
};

Result<AvroBlock> block_at(const InputFile& input, const File& file, int64_t offset) {
  const std::string bytes =
      WEIR_TRY(file.read_range(offset, std::min<int64_t>(20, input.size - offset)));
  avro::Cursor in(bytes);
  const int64_t rows = in.integer();
  const int64_t size = in.integer();
  const int64_t begin = offset + static_cast<int64_t>(bytes.size() - in.left());
  if (bytes.starts_with(avro::magic)) return joined_files(input);
  if (in.damaged() || size < 0 || size > input.size - begin - 16)
    return damaged(input, "a block ends beyond its end");
  if (std::cmp_greater(size, largest_avro_block)) return damaged(input, "a block is over 256 MiB");
  return AvroBlock{rows, begin, begin + size};
}

}  // namespace

Status open_avro(BatchFile& file) {
  const InputFile& input = file.input;
  const auto [header, size] = WEIR_TRY(read_avro_start(input));
  avro::Schema schema;
  const avro::Node* root = WEIR_TRY(within(input.name, schema.parse(header.schema)));
  file.schema = WEIR_TRY(within(input.name, avro::Records::of(*root)))->schema();
  const File bytes = WEIR_TRY(File::open(input.path));
  for (int64_t offset = size; offset < input.size;) {
    const AvroBlock block = WEIR_TRY(block_at(input, bytes, offset));
    if (WEIR_TRY(bytes.read_range(block.end, header.marker.size())) != header.marker)
      return damaged(input, "a block lacks the mark that ends it");
    WEIR_TRY(file.add_group(block.rows));
    file.group_offsets.push_back(std::exchange(offset, block.end + std::ssize(header.marker)));
  }
  return {};
}

Status read_avro(const BatchFile& file, size_t first, size_t last, const BatchSink& sink) {
  const InputFile& input = file.input;
  const avro::FileHeader header = WEIR_TRY(read_avro_start(input)).header;
  avro::Schema schema;
  const auto records = WEIR_TRY(avro::Records::of(*WEIR_TRY(schema.parse(header.schema))));
  const File bytes = WEIR_TRY(File::open(input.path));
  for (size_t group = first; group < last; ++group) {
    const AvroBlock block = WEIR_TRY(block_at(input, bytes, file.group_offsets[group]));
    if (block.rows != file.group_starts[group + 1] - file.group_starts[group])
      return changed_while_read(input.name);
    const Result<std::string> unpacked = header.unpack(
        WEIR_TRY(bytes.read_range(block.begin, static_cast<size_t>(block.end - block.begin))),
        largest_avro_block);
    if (!unpacked && unpacked.error().kind == ErrorKind::unsupported)
      return fail(unpacked.error().within(input.name));
    if (!unpacked) return damaged(input, unpacked.error().message);
    avro::Cursor in(*unpacked);
    in.require(std::cmp_less_equal(block.rows, unpacked->size() + avro::most_empty_values));
    for (int64_t row = 0; row < block.rows && !in.damaged(); ++row) {
      WEIR_TRY(within(input.name, records->add(in)));
      if (records->is_full() && !in.damaged())
        WEIR_TRY(hand_over(input, WEIR_TRY(records->take()), sink));
    }
    if (!in.require(in.left() == 0)) return damaged(input, "a block does not match its schema");
  }
  return hand_over(input, WEIR_TRY(records->take()), sink);
}

}  // namespace weir::formats
