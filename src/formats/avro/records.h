#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "formats/avro/encoding.h"
#include "formats/avro/schema.h"
#include "model/rows.h"

namespace weir::formats::avro {

/// A null takes no bytes, so this bounds how many of them a few bytes can claim to hold.
constexpr size_t most_empty_values = size_t{1} << 16;

/// Decodes Avro values into Arrow batches, with a column for each field of a record, or else one
/// column called "value".
///
/// A union of null and one type is that type, and one of int and long, or of float and double, is
/// the wider. Any other is a struct with a field for each branch.
class Records {
 public:
  /// `root` must outlive the result.
  static Result<std::unique_ptr<Records>> of(const Node& root);
  virtual ~Records() = default;

  virtual std::shared_ptr<arrow::Schema> schema() const = 0;
  /// Takes one row off `in`. Once that is damaged, this must not be used again.
  virtual Status add(Cursor& in) = 0;
  /// Whether the rows are enough for a batch.
  virtual bool is_full() const = 0;
  /// The rows that were added since the last call. Their texts are not yet checked to be UTF-8.
  virtual Result<Batch> take() = 0;
};

}  // namespace weir::formats::avro
