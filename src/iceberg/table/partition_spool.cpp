#include "iceberg/table/partition_spool.h"

#include <arrow/array/array_primitive.h>
#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <map>

#include "base/parallel.h"
#include "base/text.h"
#include "iceberg/table/arrow_bridge.h"
#include "model/arrow.h"

namespace weir::iceberg {
namespace {

constexpr int64_t most_held_bytes = int64_t{32} << 20;

}  // namespace

Result<std::unique_ptr<PartitionSpool>> PartitionSpool::create(const Schema& schema,
                                                               const BoundSpec& spec, size_t parts,
                                                               Scratch& scratch) {
  auto spool = std::make_unique<PartitionSpool>();
  spool->spec_ = spec;
  spool->shape_ = WEIR_TRY(to_arrow_schema(schema));
  for (size_t i = 0; i < parts; ++i) spool->parts_.push_back({.path = scratch.new_path(".spool")});
  for (const PartitionField& field : spec.spec.fields) {
    const auto source = std::ranges::find(schema.fields, field.source_id, &Field::id);
    const bool is_void = field.transform.kind == TransformKind::always_null;
    if (!is_void &&
        (source == schema.fields.end() || !is_defined_for(field.transform, source->type))) {
      return fail(ErrorKind::unsupported,
                  fmt("Weir cannot compute the table's partition field {}", field.name));
    }
    spool->source_columns_.push_back(is_void ? 0
                                             : static_cast<int>(source - schema.fields.begin()));
  }
  return spool;
}

Status PartitionSpool::fill(size_t part_number, const PartFeed& feed) {
  Part& part = parts_[part_number];
  File file = WEIR_TRY(File::create(part.path));
  WEIR_TRY(feed([&](const Batch& batch) {
    assign(batch, part);
    return part.held_bytes >= most_held_bytes ? spill(part, file) : Status();
  }));
  return spill(part, file);
}

void PartitionSpool::assign(const Batch& batch, Part& part) const {
  const arrow::ArrayVector& columns = batch->columns();
  Partition partition(source_columns_.size());
  std::string key;
  for (int64_t row = 0; row < batch->num_rows(); ++row) {
    key.clear();
    for (size_t i = 0; i < partition.size(); ++i) {
      partition[i] =
          apply_transform(spec_.spec.fields[i].transform, spec_.source_types[i],
                          value_at(*columns[static_cast<size_t>(source_columns_[i])], row));
      append_key(partition[i], key);
    }
    Group& group = part.groups[key];
    if (group.partition.empty()) group.partition = partition;
    group.held_rows.push_back(part.held_rows++);
  }
  part.held.push_back(batch);
  part.held_bytes += arrow::util::TotalBufferSize(*batch) + batch->num_rows() * 8;
}

Status PartitionSpool::spill(Part& part, File& file) {
  if (part.held.empty()) return {};
  const Batch all =
      WEIR_TRY(checked(arrow::ConcatenateRecordBatches(std::exchange(part.held, {}))));
  int64_t offset = WEIR_TRY(file.size());
  for (auto& [key, group] : part.groups) {
    if (group.held_rows.empty()) continue;
    const std::vector<int64_t> rows = std::exchange(group.held_rows, {});
    const auto indices =
        std::make_shared<arrow::Int64Array>(std::ssize(rows), arrow::Buffer::Wrap(rows));
    const Batch piece = WEIR_TRY(checked(arrow::compute::Take(all, indices))).record_batch();
    const auto bytes = WEIR_TRY(
        checked(arrow::ipc::SerializeRecordBatch(*piece, arrow::ipc::IpcWriteOptions::Defaults())));
    WEIR_TRY(file.write(std::string_view(*bytes)));
    group.pieces.push_back({offset, bytes->size()});
    offset += bytes->size();
  }
  part.held_rows = 0;
  part.held_bytes = 0;
  return {};
}

std::vector<Partition> PartitionSpool::partitions() const {
  std::map<std::string_view, const Partition*> distinct;
  for (const Part& part : parts_) {
    for (const auto& [key, group] : part.groups) distinct.emplace(key, &group.partition);
  }
  std::vector<Partition> result;
  result.reserve(distinct.size());
  for (const auto& [key, partition] : distinct) result.push_back(*partition);
  std::ranges::sort(result, [](const Partition& a, const Partition& b) {
    return std::ranges::lexicographical_compare(a, b, sorts_before);
  });
  return result;
}

Status PartitionSpool::read(const Partition& partition, const BatchSink& sink) const {
  const std::string key = key_of(partition);
  for (const Part& part : parts_) {
    const auto group = part.groups.find(key);
    if (group == part.groups.end()) continue;
    const File file = WEIR_TRY(File::open(part.path));
    for (const auto [offset, size] : group->second.pieces) {
      arrow::io::BufferReader bytes(
          arrow::Buffer::FromString(WEIR_TRY(file.read_range(offset, static_cast<size_t>(size)))));
      WEIR_TRY(sink(WEIR_TRY(checked(arrow::ipc::ReadRecordBatch(
          shape_, nullptr, arrow::ipc::IpcReadOptions::Defaults(), &bytes)))));
    }
  }
  return {};
}

Status for_each_partition(RowSource& rows, const Schema& schema, const BoundSpec& spec,
                          Scratch& scratch, const PartitionUser& use) {
  if (spec.spec.is_unpartitioned()) {
    const Partition nulls(spec.spec.fields.size());
    return for_each_part(rows,
                         [&](size_t part, const PartFeed& feed) { return use(part, nulls, feed); });
  }
  const auto spool = WEIR_TRY(PartitionSpool::create(schema, spec, rows.parts(), scratch));
  WEIR_TRY(for_each_part(
      rows, [&](size_t part, const PartFeed& feed) { return spool->fill(part, feed); }));
  const std::vector<Partition> partitions = spool->partitions();
  return parallel_for(partitions.size(), [&](size_t i) {
    return use(i, partitions[i],
               [&](const BatchSink& sink) { return spool->read(partitions[i], sink); });
  });
}

}  // namespace weir::iceberg
