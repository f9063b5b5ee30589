#include "destinations/databricks/staging.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "base/text.h"
#include "databricks/files.h"
#include "formats/columnar/parquet_writer.h"
#include "model/arrow.h"
#include "model/row_changes.h"

namespace weir::destinations {
namespace {

/// A part is held in memory, so that a failed upload can be sent again.
constexpr int64_t part_size = int64_t{16} << 20;

template <class Number>
bool has_less_than(const arrow::ArrayData& data, Number bound) {
  const auto* values = data.GetValues<Number>(1);
  return std::any_of(values, values + data.length, [&](Number value) { return value < bound; });
}

/// What lies under a null may count too, which does no harm.
bool has_early_time(const std::shared_ptr<arrow::ArrayData>& data) {
  constexpr int32_t days_to_1900 = -25'567;
  if (data->length == 0) return false;
  if (data->type->id() == arrow::Type::DATE32) return has_less_than(*data, days_to_1900);
  if (data->type->id() == arrow::Type::TIMESTAMP)
    return has_less_than(*data, days_to_1900 * int64_t{86'400'000'000});
  return std::ranges::any_of(data->child_data, has_early_time);
}

class PartUploader {
 public:
  PartUploader(const databricks::Workspace& workspace, const std::string& folder, size_t stream)
      : workspace_(workspace), folder_(folder), stream_(stream) {}

  Status write(const Batch& batch) {
    if (writer_ == nullptr) {
      buffer_ = WEIR_TRY(checked(arrow::io::BufferOutputStream::Create()));
      writer_ = std::make_unique<formats::ParquetWriter>(buffer_);
    }
    staged_.rows += batch->num_rows();
    if (batch->schema()->fields().back()->name() == event_column) {
      for (int64_t row = 0; row < batch->num_rows(); ++row)
        staged_.rows -= event_at(*batch, row) > RowEvent::removal ? 1 : 0;
    }
    for (int i = 0; i < batch->num_columns(); ++i) {
      if (batch->column_data(i)->GetNullCount() > 0)
        staged_.columns_with_nulls.insert(batch->column_name(i));
      staged_.has_early_times = staged_.has_early_times || has_early_time(batch->column_data(i));
    }
    WEIR_TRY(writer_->write(batch));
    return writer_->size() >= part_size ? upload() : Status();
  }

  Result<StagedParts> finish() {
    if (writer_ != nullptr) WEIR_TRY(upload());
    return std::move(staged_);
  }

 private:
  Status upload() {
    WEIR_TRY(std::exchange(writer_, nullptr)->finish());
    staged_.names.push_back(
        fmt("part-{}-{}.parquet", stream_, zero_padded(std::ssize(staged_.names), 5)));
    std::string bytes = WEIR_TRY(checked(std::exchange(buffer_, nullptr)->Finish()))->ToString();
    return databricks::upload_file(workspace_, fmt("{}/{}", folder_, staged_.names.back()),
                                   std::move(bytes));
  }

  const databricks::Workspace& workspace_;
  const std::string& folder_;
  size_t stream_;
  std::shared_ptr<arrow::io::BufferOutputStream> buffer_;
  std::unique_ptr<formats::ParquetWriter> writer_;
  StagedParts staged_;
};

}  // namespace

Result<StagedParts> stage_parts(const databricks::Workspace& workspace, const std::string& folder,
                                RowSource& rows) {
  std::vector<StagedParts> streams(rows.parts());
  WEIR_TRY(for_each_part(rows, [&](size_t part, const PartFeed& feed) -> Status {
    PartUploader uploader(workspace, folder, part);
    WEIR_TRY(feed([&](const Batch& batch) { return uploader.write(batch); }));
    streams[part] = WEIR_TRY(uploader.finish());
    return {};
  }));
  StagedParts all;
  for (const StagedParts& stream : streams) {
    all.names.append_range(stream.names);
    all.rows += stream.rows;
    all.has_early_times = all.has_early_times || stream.has_early_times;
    all.columns_with_nulls.insert(stream.columns_with_nulls.begin(),
                                  stream.columns_with_nulls.end());
  }
  if (!all.names.empty()) return all;
  // To empty a table, its statement still needs a file that has the columns.
  PartUploader uploader(workspace, folder, 0);
  WEIR_TRY(uploader.write(
      WEIR_TRY(checked(arrow::RecordBatch::MakeEmpty(arrow_schema(rows.columns()))))));
  return uploader.finish();
}

}  // namespace weir::destinations
