#include "formats/columnar/columnar_files.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/array/array_primitive.h>
#include <arrow/io/file.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "formats/columnar/parquet_writer.h"
#include "model/arrow.h"

namespace weir::formats {
namespace {

namespace orc = arrow::adapters::orc;

Status write_parquet(const std::shared_ptr<arrow::io::OutputStream>& out, const PartFeed& feed,
                     const int64_t& rows) {
  ParquetWriter writer(out);
  WEIR_TRY(feed([&](const Batch& batch) { return writer.write(batch); }));
  if (rows > 0) WEIR_TRY(writer.finish());
  return {};
}

/// Arrow reads ORC's timestamps as nanoseconds, and one that does not fit becomes another time.
Status check_times_fit(const arrow::RecordBatch& batch) {
  constexpr int64_t most_micros = (INT64_MAX / 1'000'000'000 - 1) * 1'000'000;
  const auto fits = [](std::optional<int64_t> micros) {
    return !micros || (*micros >= -most_micros && *micros <= most_micros);
  };
  for (int i = 0; i < batch.num_columns(); ++i) {
    const auto times = std::dynamic_pointer_cast<arrow::TimestampArray>(batch.column(i));
    if (times == nullptr || std::all_of(times->begin(), times->end(), fits)) continue;
    return fail(ErrorKind::bad_data,
                "column " + batch.column_name(i) +
                    " has a time outside 1677 to 2262, which would not read back from ORC",
                "Make the column a date or a string, or use fileFormat parquet or iceberg.");
  }
  return {};
}

Status write_orc(const std::shared_ptr<arrow::io::OutputStream>& out, const PartFeed& feed,
                 const int64_t& rows) {
  orc::WriteOptions options;
  options.compression = arrow::Compression::ZSTD;
  const auto writer = WEIR_TRY(checked(orc::ORCFileWriter::Open(out.get(), options)));
  WEIR_TRY(feed([&](const Batch& batch) -> Status {
    WEIR_TRY(check_times_fit(*batch));
    return checked(writer->Write(*batch));
  }));
  return rows > 0 ? checked(writer->Close()) : Status();
}

Status drain(arrow::RecordBatchReader& batches, const BatchSink& sink) {
  while (const Batch batch = WEIR_TRY(checked(batches.Next()))) WEIR_TRY(sink(batch));
  return {};
}

}  // namespace

Result<int64_t> write_columnar(Columnar format, const std::string& path, const PartFeed& feed) try {
  const auto out = WEIR_TRY(checked(arrow::io::FileOutputStream::Open(path)));
  int64_t rows = 0;
  const PartFeed counted = [&](const BatchSink& sink) {
    return feed([&](const Batch& batch) {
      rows += batch->num_rows();
      return sink(batch);
    });
  };
  WEIR_TRY(format == Columnar::orc ? write_orc(out, counted, rows)
                                   : write_parquet(out, counted, rows));
  WEIR_TRY(checked(out->Close()));
  return rows;
} catch (const std::exception& error) {  // Both libraries let some of theirs through.
  return fail(ErrorKind::io, "cannot write " + path + ": " + error.what());
}

Status write_arrow_stream(RowSource& rows, const std::string& path) {
  const auto out = WEIR_TRY(checked(arrow::io::FileOutputStream::Open(path)));
  const auto writer =
      WEIR_TRY(checked(arrow::ipc::MakeStreamWriter(out, arrow_schema(rows.columns()))));
  for (size_t part = 0; part < rows.parts(); ++part)
    WEIR_TRY(rows.read(
        part, [&](const Batch& batch) { return checked(writer->WriteRecordBatch(*batch)); }));
  WEIR_TRY(checked(writer->Close()));
  return checked(out->Close());
}

Status read_columnar(Columnar format, const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                     const BatchSink& sink,
                     const std::function<bool(const std::string&)>& is_wanted) try {
  if (format == Columnar::orc) {
    const auto reader =
        WEIR_TRY(checked(orc::ORCFileReader::Open(file, arrow::default_memory_pool())));
    std::vector<std::string> names;  // None stands for all.
    if (is_wanted) names = WEIR_TRY(checked(reader->ReadSchema()))->field_names();
    std::erase_if(names, std::not_fn(is_wanted));
    return drain(*WEIR_TRY(checked(reader->GetRecordBatchReader(16'384, names))), sink);
  }
  // Reading ahead uses Arrow's own threads, which after an error could outlive the file's store.
  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  WEIR_TRY(checked(builder.Open(file)));
  const auto reader = WEIR_TRY(checked(builder.properties(properties)->Build()));
  const auto* schema = reader->parquet_reader()->metadata()->schema();
  std::vector<int> leaves;
  for (int leaf = 0; leaf < schema->num_columns(); ++leaf) {
    if (!is_wanted || is_wanted(schema->GetColumnRoot(leaf)->name())) leaves.push_back(leaf);
  }
  for (int group = 0; group < reader->num_row_groups(); ++group) {
    WEIR_TRY(drain(*WEIR_TRY(checked(reader->GetRecordBatchReader({group}, leaves))), sink));
  }
  return {};
} catch (const std::exception& error) {
  return fail(ErrorKind::invalid, error.what());
}

Result<int64_t> count_columnar(Columnar format,
                               const std::shared_ptr<arrow::io::RandomAccessFile>& file) try {
  if (format == Columnar::parquet) return parquet::ReadMetaData(file)->num_rows();
  return WEIR_TRY(checked(orc::ORCFileReader::Open(file, arrow::default_memory_pool())))
      ->NumberOfRows();
} catch (const std::exception& error) {
  return fail(ErrorKind::invalid, error.what());
}

}  // namespace weir::formats
