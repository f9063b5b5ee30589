#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/folder.h"
#include "iceberg/format/partition_spec.h"
#include "model/rows.h"

namespace weir::iceberg {

/// Groups rows by partition on disk, so that each partition can then be written in one go. Memory
/// and open files stay bounded, however many partitions there are and in whatever order rows come.
class PartitionSpool {
 public:
  /// Fails where Weir cannot compute the spec's partitions.
  static Result<std::unique_ptr<PartitionSpool>> create(const Schema& schema, const BoundSpec& spec,
                                                        size_t parts, Scratch& scratch);

  /// Takes one part's rows, in the schema's shape. Different parts may be filled at the same time.
  Status fill(size_t part, const PartFeed& feed);

  // These require that filling has ended, and are then safe from several threads.
  std::vector<Partition> partitions() const;
  /// In the order of the source.
  Status read(const Partition& partition, const BatchSink& sink) const;

 private:
  struct Piece {
    int64_t offset = 0;
    int64_t size = 0;
  };
  struct Group {
    Partition partition;
    std::vector<int64_t> held_rows;  // Positions among the held batches.
    std::vector<Piece> pieces;
  };
  struct Part {
    std::unordered_map<std::string, Group> groups;  // By the partition's key.
    std::vector<Batch> held;
    int64_t held_rows = 0;
    int64_t held_bytes = 0;
    std::string path;
  };

  void assign(const Batch& batch, Part& part) const;
  static Status spill(Part& part, File& file);

  BoundSpec spec_;
  std::vector<int> source_columns_;
  std::shared_ptr<arrow::Schema> shape_;
  std::vector<Part> parts_;
};

/// Hands each partition's rows to `use`, on all cores, numbering the calls in a stable order.
/// Without partitions, each part of `rows` is a call of its own and nothing is spooled.
using PartitionUser = std::function<Status(size_t index, const Partition&, const PartFeed&)>;
Status for_each_partition(RowSource& rows, const Schema& schema, const BoundSpec& spec,
                          Scratch& scratch, const PartitionUser& use);

}  // namespace weir::iceberg
