#include "iceberg/table/data_writer.h"

#include <arrow/record_batch.h>

#include "base/parallel.h"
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

Files joined(std::vector<Files> groups) {
  Files files;
  for (Files& group : groups) std::ranges::move(group, std::back_inserter(files));
  return files;
}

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

Result<Files> write_all(WriteTarget& target, Partition partition, const PartFeed& feed) {
  PartitionWriter writer(target, std::move(partition));
  WEIR_TRY(feed([&](const Batch& batch) { return writer.write(batch); }));
  return writer.finish();
}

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

Result<Files> write_data_files(WriteTarget& target, RowSource& source) {
  const auto table_shape = WEIR_TRY(to_arrow_schema(target.schema));
  const auto source_shape = with_ids_by_name(*arrow_schema(source.columns()), target.schema);
  const auto conformed = [&](const PartFeed& feed) -> PartFeed {
    return [&](const BatchSink& sink) {
      return feed([&](const Batch& batch) -> Status {
        return sink(WEIR_TRY(
            conform(arrow::RecordBatch::Make(source_shape, batch->num_rows(), batch->columns()),
                    table_shape)));
      });
    };
  };

  std::vector<Files> files(source.parts());
  if (target.spec.spec.is_unpartitioned()) {
    WEIR_TRY(for_each_part(source, [&](size_t part, const PartFeed& feed) -> Status {
      files[part] =
          WEIR_TRY(write_all(target, Partition(target.spec.spec.fields.size()), conformed(feed)));
      return {};
    }));
    return joined(std::move(files));
  }

  const auto spool =
      WEIR_TRY(PartitionSpool::create(target.schema, target.spec, source.parts(), target.scratch));
  WEIR_TRY(for_each_part(source, [&](size_t part, const PartFeed& feed) {
    return spool->fill(part, conformed(feed));
  }));
  const std::vector<Partition> partitions = spool->partitions();
  files.assign(partitions.size(), {});
  WEIR_TRY(parallel_for(partitions.size(), [&](size_t i) -> Status {
    files[i] = WEIR_TRY(write_all(target, partitions[i], [&](const BatchSink& sink) {
      return spool->read(partitions[i], sink);
    }));
    return {};
  }));
  return joined(std::move(files));
}

}  // namespace weir::iceberg
