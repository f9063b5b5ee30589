#include "formats/parquet_writer.h"

#include <arrow/array.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <parquet/properties.h>

#include <unordered_map>

#include "model/arrow.h"

namespace weir::formats {
namespace {

/// As Arrow holds the rows. A row group stays in memory, compressed, until it is complete.
constexpr int64_t row_group_bytes = int64_t{64} << 20;
constexpr int64_t sampled_rows = 2048;

std::string_view bytes_at(const arrow::Array& array, int64_t row) {
  if (arrow::is_binary_like(array.type_id()))
    return static_cast<const arrow::BinaryArray&>(array).GetView(row);
  const int64_t width = array.type()->byte_width();
  return {array.data()->buffers[1]->data_as<char>() + (array.offset() + row) * width,
          static_cast<size_t>(width)};
}

/// Whether a dictionary is likely to pay for its hashing. The number of distinct values is
/// estimated from how many of a sample's were seen once and twice (Chao's estimator).
bool is_repetitive(const arrow::Array& array) {
  if (!arrow::is_binary_like(array.type_id()) && array.type()->byte_width() <= 0) return true;
  std::unordered_map<std::string_view, int> counts;
  for (int64_t row = 0; row < std::min(array.length(), sampled_rows); ++row) {
    if (array.IsValid(row)) ++counts[bytes_at(array, row)];
  }
  int64_t once = 0;
  int64_t twice = 0;
  size_t bytes = 0;
  for (const auto& [value, count] : counts) {
    once += count == 1 ? 1 : 0;
    twice += count == 2 ? 1 : 0;
    bytes += value.size();
  }
  const int64_t distinct = std::ssize(counts) + once * (once - 1) / (2 * (twice + 1));
  // Looking a text up misses the cache once there are thousands, which only a long one repays.
  const bool is_short_text = arrow::is_binary_like(array.type_id()) && bytes < 16 * counts.size();
  return distinct < (is_short_text ? 2000 : 20'000);
}

}  // namespace

ParquetWriter::ParquetWriter(std::shared_ptr<arrow::io::OutputStream> out) : out_(std::move(out)) {}
ParquetWriter::~ParquetWriter() = default;

Status ParquetWriter::open(const Batch& first) {
  parquet::WriterProperties::Builder properties;
  properties.compression(arrow::Compression::ZSTD)
      ->compression_level(1)
      ->enable_store_decimal_as_integer()
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->write_batch_size(8192)
      ->max_rows_per_page(6000)  // Measured: zstd packs such pages tighter than larger ones.
      ->max_row_group_length(INT32_MAX);
  for (int i = 0; i < first->num_columns(); ++i) {
    if (!is_repetitive(*first->column(i))) properties.disable_dictionary(first->column_name(i));
  }
  writer_ = WEIR_TRY(checked(parquet::arrow::FileWriter::Open(
      *first->schema(), arrow::default_memory_pool(), out_, properties.build())));
  return {};
}

Status ParquetWriter::write(const Batch& batch) {
  if (writer_ == nullptr) WEIR_TRY(open(batch));
  if (row_group_bytes_ >= row_group_bytes) {
    WEIR_TRY(checked(writer_->NewBufferedRowGroup()));
    row_group_bytes_ = 0;
  }
  row_group_bytes_ += arrow::util::ReferencedBufferSize(*batch).ValueOr(0);
  return checked(writer_->WriteRecordBatch(*batch));
}

int64_t ParquetWriter::size() const { return out_->Tell().ValueOr(0); }

Result<std::shared_ptr<parquet::FileMetaData>> ParquetWriter::finish() {
  WEIR_TRY(checked(writer_->Close()));
  return writer_->metadata();
}

}  // namespace weir::formats
