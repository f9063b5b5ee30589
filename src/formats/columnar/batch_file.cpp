#include "formats/columnar/batch_file.h"

#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "base/assert.h"
#include "base/text.h"
#include "formats/archives/archive.h"
#include "formats/avro/avro_file.h"
#include "formats/orc/orc_file.h"
#include "model/arrow.h"

namespace weir::formats {
namespace {

using namespace std::string_view_literals;

/// Files that were joined would be read by the last one's footer. `seam` is where two meet.
Status check_no_seam(const InputFile& input, int64_t from, std::string_view seam) {
  WEIR_TRY(for_each_piece(input, from, input.size, [&](std::string_view piece) -> Result<size_t> {
    if (piece.contains(seam)) return joined_files(input);
    return piece.size() - std::min(piece.size(), seam.size());
  }));
  return {};
}

int64_t end_of_pages(const parquet::FileMetaData& footer) {
  if (footer.num_row_groups() == 0 || footer.num_columns() == 0) return 0;
  const auto last =
      footer.RowGroup(footer.num_row_groups() - 1)->ColumnChunk(footer.num_columns() - 1);
  const int64_t start =
      last->has_dictionary_page() ? last->dictionary_page_offset() : last->data_page_offset();
  return std::clamp<int64_t>(start, 0, INT64_MAX / 2) +
         std::clamp<int64_t>(last->total_compressed_size(), 0, INT32_MAX);
}

Result<std::unique_ptr<parquet::arrow::FileReader>> open_parquet(const InputFile& input,
                                                                 bool has_int96_nanos) {
  // Without a buffer, a whole row group would be in memory at once.
  parquet::ReaderProperties properties;
  properties.enable_buffered_stream();
  properties.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties arrow_properties(/*use_threads=*/false);
  arrow_properties.set_pre_buffer(false);
  arrow_properties.set_arrow_extensions_enabled(true);
  arrow_properties.set_coerce_int96_timestamp_unit(has_int96_nanos ? arrow::TimeUnit::NANO
                                                                   : arrow::TimeUnit::MICRO);
  parquet::arrow::FileReaderBuilder builder;
  if (const auto opened = builder.OpenFile(input.path, /*memory_map=*/false, properties);
      !opened.ok())
    return damaged(input, opened.message());
  return sound(input, builder.properties(arrow_properties)->Build());
}

/// The bytes of one decoded row. The footer's sizes can be far smaller, as with a dictionary.
Result<int64_t> size_of_first_rows(const InputFile& input, parquet::arrow::FileReader& reader,
                                   int group) {
  reader.set_batch_size(16);
  const auto batches = WEIR_TRY(sound(input, reader.GetRecordBatchReader({group})));
  const Batch batch = WEIR_TRY(sound(input, batches->Next()));
  return batch == nullptr ? 0 : arrow::util::ReferencedBufferSize(*batch).ValueOr(0) / 16;
}

/// Whether an INT96 time of the file has nanoseconds. Fails where another lies beyond their reach.
Result<bool> find_int96_nanos(const InputFile& input, parquet::ParquetFileReader& reader) {
  constexpr int64_t most_days = 106'750;  // Either side of 1970.
  bool any_nanos = false;
  bool any_far = false;
  std::vector<parquet::Int96> times(4096);
  std::vector<int16_t> definitions(times.size());
  std::vector<int16_t> repetitions(times.size());
  const auto footer = reader.metadata();
  for (int column = 0; column < footer->num_columns(); ++column) {
    if (footer->schema()->Column(column)->physical_type() != parquet::Type::INT96) continue;
    for (int group = 0; group < footer->num_row_groups(); ++group) {
      const auto chunk =
          std::static_pointer_cast<parquet::Int96Reader>(reader.RowGroup(group)->Column(column));
      for (int64_t count = 0; chunk->ReadBatch(std::ssize(times), definitions.data(),
                                               repetitions.data(), times.data(), &count) > 0;) {
        for (const parquet::Int96& time : std::span(times).first(static_cast<size_t>(count))) {
          any_nanos |= (uint64_t{time.value[1]} << 32 | time.value[0]) % 1000 != 0;
          any_far |= std::abs(time.value[2] - parquet::kJulianToUnixEpochDays) > most_days;
        }
      }
    }
  }
  if (!any_nanos || !any_far) return any_nanos;
  return fail(
      ErrorKind::unsupported,
      fmt("{} has INT96 times with nanoseconds, and others outside 1677 to 2262", input.name),
      "Write its times in microseconds, or as text.");
}

Status read_parquet(const BatchFile& file, size_t first, size_t last, const BatchSink& sink) {
  const InputFile& input = file.input;
  constexpr int64_t batch_bytes = int64_t{4} << 20;
  const auto reader = WEIR_TRY(open_parquet(input, file.has_int96_nanos));
  const int64_t first_row_bytes =
      WEIR_TRY(size_of_first_rows(input, *reader, static_cast<int>(first)));
  for (auto group = static_cast<int>(first); std::cmp_less(group, last); ++group) {
    const auto facts = reader->parquet_reader()->metadata()->RowGroup(group);
    const auto row_bytes = std::max<int64_t>(
        {facts->total_byte_size() / std::max<int64_t>(facts->num_rows(), 1), first_row_bytes, 1});
    reader->set_batch_size(std::clamp<int64_t>(batch_bytes / row_bytes, 1, 8192));
    const auto batches = WEIR_TRY(sound(input, reader->GetRecordBatchReader({group})));
    int64_t rows = 0;
    while (const Batch batch = WEIR_TRY(sound(input, batches->Next()))) {
      rows += batch->num_rows();
      WEIR_TRY(hand_over(input, batch, sink));
    }
    if (rows != facts->num_rows()) return damaged(input, "a row group lacks some of its rows");
  }
  return {};
}

/// Each of Arrow's batches is a group. Returns the schema.
Result<std::shared_ptr<arrow::Schema>> read_arrow(const InputFile& input, size_t first, size_t last,
                                                  const BatchSink& sink) {
  const auto file = WEIR_TRY(checked(arrow::io::ReadableFile::Open(input.path)));
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  if (WEIR_TRY(read_slice(input, 0, 6)) == "ARROW1") {
    const auto reader =
        WEIR_TRY(sound(input, arrow::ipc::RecordBatchFileReader::Open(file, options)));
    for (auto i = static_cast<int>(first);
         std::cmp_less(i, last) && i < reader->num_record_batches(); ++i)
      WEIR_TRY(hand_over(input, WEIR_TRY(sound(input, reader->ReadRecordBatch(i))), sink));
    return reader->schema();
  }
  if (WEIR_TRY(read_slice(input, std::max<int64_t>(input.size - 8, 0), 8)) !=
      "\xFF\xFF\xFF\xFF\0\0\0\0"sv)
    return damaged(input, "it lacks the mark that ends an Arrow stream");
  const auto reader =
      WEIR_TRY(sound(input, arrow::ipc::RecordBatchStreamReader::Open(file, options)));
  for (size_t i = 0; i < last; ++i) {
    const Batch batch = WEIR_TRY(sound(input, reader->Next()));
    if (batch == nullptr && WEIR_TRY(checked(file->Tell())) < input.size)
      return joined_files(input);
    if (batch == nullptr) break;
    if (i >= first) WEIR_TRY(hand_over(input, batch, sink));
  }
  return reader->schema();
}

}  // namespace

Status hand_over(const InputFile& input, const Batch& batch, const BatchSink& sink) {
  if (const arrow::Status valid = batch->ValidateFull(); !valid.ok())
    return damaged(input, valid.message());
  return sink(batch);
}

Status BatchFile::add_group(int64_t rows) {
  if (rows < 0 || rows > (int64_t{1} << 36) - group_starts.back())
    return damaged(input, "it claims an impossible number of rows");
  group_starts.push_back(group_starts.back() + rows);
  return {};
}

Result<BatchFile> BatchFile::open(const InputFile& input, Format format) try {
  WEIR_ASSERT(has_own_types(format));
  BatchFile file{input, format};
  if (format == Format::orc || format == Format::avro) {
    WEIR_TRY(format == Format::orc ? open_orc(file) : open_avro(file));
    return file;
  }
  if (format == Format::arrow) {
    WEIR_TRY(check_no_seam(input, 0, "ARROW1ARROW1\0\0"sv));
    file.schema = WEIR_TRY(read_arrow(
        input, 0, SIZE_MAX, [&](const Batch& batch) { return file.add_group(batch->num_rows()); }));
    return file;
  }
  auto reader = WEIR_TRY(open_parquet(input, false));
  WEIR_TRY(check_no_seam(input, end_of_pages(*reader->parquet_reader()->metadata()), "PAR1PAR1"));
  file.has_int96_nanos = WEIR_TRY(find_int96_nanos(input, *reader->parquet_reader()));
  if (file.has_int96_nanos) reader = WEIR_TRY(open_parquet(input, true));
  if (const auto read = reader->GetSchema(&file.schema); !read.ok())
    return damaged(input, read.message());
  for (int group = 0; group < reader->num_row_groups(); ++group)
    WEIR_TRY(file.add_group(reader->parquet_reader()->metadata()->RowGroup(group)->num_rows()));
  return file;
} catch (const std::exception& error) {
  return damaged(input, error.what());
}

Status BatchFile::read(size_t first, size_t last, const BatchSink& sink) const try {
  if (format == Format::parquet) return read_parquet(*this, first, last, sink);
  if (format == Format::orc) return read_orc(*this, first, last, sink);
  if (format == Format::avro) return read_avro(*this, first, last, sink);
  WEIR_TRY(read_arrow(input, first, last, sink));
  return {};
} catch (const std::exception& error) {
  return damaged(input, error.what());
}

}  // namespace weir::formats
