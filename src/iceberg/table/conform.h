#pragma once

#include <arrow/type_fwd.h>

#include <map>
#include <memory>

#include "iceberg/format/literal.h"
#include "model/rows.h"

namespace weir::iceberg {

/// `batch` in the shape of `target`. Columns are matched by field id at every depth, and cast
/// where their type was promoted; times finer than microseconds are cut. One that the batch lacks
/// takes its value from `constants`, or is null. Fails where that leaves a null in a required
/// column.
Result<Batch> conform(const Batch& batch, const std::shared_ptr<arrow::Schema>& target,
                      const std::map<int32_t, Literal>& constants = {});

/// `source`, whose columns are known by name, with the ids that `schema` has for those names.
std::shared_ptr<arrow::Schema> with_ids_by_name(const arrow::Schema& source, const Schema& schema);

}  // namespace weir::iceberg
