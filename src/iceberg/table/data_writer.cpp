#include "iceberg/table/data_writer.h"

#include <arrow/record_batch.h>

#include <mutex>

#include "base/text.h"
#include "iceberg/format/avro_schemas.h"
#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/conform.h"
#include "iceberg/table/metrics.h"
#include "iceberg/table/partition_spool.h"
#include "model/arrow.h"
#include "storage/arrow_files.h"

namespace weir::iceberg {
namespace {

using Files = std::vector<DataFile>;

/// Truncating a negative decimal can make it longer than a manifest's field for it.
Status check_fits(const Partition& partition, const BoundSpec& spec) {
  for (size_t i = 0; i < partition.size(); ++i) {
    const auto* unscaled = std::get_if<Int128>(&partition[i]);
    const Type& type = spec.value_types[i];
    if (unscaled == nullptr || std::ssize(shortest_bytes(*unscaled)) <= decimal_width(type.size))
      continue;
    return fail(ErrorKind::bad_data,
                fmt("the partition {} does not fit {}", spec.path_of(partition), to_string(type)),
                "Give the column more digits, or truncate it to a smaller width.");
  }
  return {};
}

class ShapedRows final : public RowSource {
 public:
  ShapedRows(RowSource& source, std::shared_ptr<arrow::Schema> labelled,
             std::shared_ptr<arrow::Schema> shape)
      : source_(source), labelled_(std::move(labelled)), shape_(std::move(shape)) {}

  const Columns& columns() const override { return source_.columns(); }
  size_t parts() const override { return source_.parts(); }

  Status read(size_t part, const BatchSink& sink) override {
    return source_.read(part, [&](const Batch& batch) -> Status {
      return sink(WEIR_TRY(conform(
          arrow::RecordBatch::Make(labelled_, batch->num_rows(), batch->columns()), shape_)));
    });
  }

 private:
  RowSource& source_;
  std::shared_ptr<arrow::Schema> labelled_;
  std::shared_ptr<arrow::Schema> shape_;
};

}  // namespace

Status PartitionWriter::write(const Batch& batch) {
  WEIR_TRY(target_.cancellation.check());
  if (batch->num_rows() == 0) return {};
  if (parquet_ == nullptr) {
    WEIR_TRY(check_fits(partition_, target_.spec));
    const std::string folder =
        target_.spec.spec.is_unpartitioned() ? "" : target_.spec.path_of(partition_) + "/";
    file_ = {.path = fmt("{}/{}{}-{}.parquet", target_.folder, folder, target_.write_id,
                         zero_padded(++target_.files_begun, 5)),
             .spec_id = target_.spec.spec.id,
             .partition = partition_};
    object_ = WEIR_TRY(target_.store.create(file_.path));
    parquet_ = std::make_unique<formats::ParquetWriter>(storage::as_output_stream(*object_));
  }
  count_nans(batch, file_);
  WEIR_TRY(parquet_->write(batch));
  return parquet_->size() >= target_.file_size ? finish_file() : Status();
}

Status PartitionWriter::finish_file() {
  const auto footer = WEIR_TRY(parquet_->finish());
  WEIR_TRY(object_->finish());
  file_.size = parquet_->size();
  add_footer_metrics(*footer, target_.schema, file_);
  finished_.push_back(std::move(file_));
  parquet_.reset();
  object_.reset();
  return {};
}

Result<Files> PartitionWriter::finish() {
  if (parquet_ != nullptr) WEIR_TRY(finish_file());
  return std::move(finished_);
}

Result<std::unique_ptr<RowSource>> in_table_shape(RowSource& source, const Schema& schema) {
  return std::make_unique<ShapedRows>(source,
                                      with_ids_by_name(*arrow_schema(source.columns()), schema),
                                      WEIR_TRY(to_arrow_schema(schema)));
}

Result<Files> write_shaped_rows(WriteTarget& target, RowSource& rows) {
  std::mutex mutex;
  std::map<size_t, Files> groups;
  const auto write_group = [&](size_t index, const Partition& partition,
                               const PartFeed& feed) -> Status {
    PartitionWriter writer(target, partition);
    WEIR_TRY(feed([&](const Batch& batch) { return writer.write(batch); }));
    Files files = WEIR_TRY(writer.finish());
    const std::scoped_lock lock(mutex);
    groups[index] = std::move(files);
    return {};
  };
  WEIR_TRY(for_each_partition(rows, target.schema, target.spec, target.scratch, write_group));
  Files files;
  for (auto& [index, group] : groups) std::ranges::move(group, std::back_inserter(files));
  return files;
}

Result<Files> write_data_files(WriteTarget& target, RowSource& source) {
  return write_shaped_rows(target, *WEIR_TRY(in_table_shape(source, target.schema)));
}

}  // namespace weir::iceberg
