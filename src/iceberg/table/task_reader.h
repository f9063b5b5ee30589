#pragma once

#include <string>
#include <vector>

#include "iceberg/format/deletion_vector.h"
#include "iceberg/table/scan.h"
#include "model/rows.h"

namespace weir::iceberg {

/// A row's position in its file, as a field that `read_task` can fill.
Field position_field();

/// In format 3, `schema` ending in a row's id and the commit that last changed it, which a row
/// keeps when it is written again. `read_task` fills both. Changes nothing a second time.
Schema with_lineage(Schema schema, const TableMetadata& table);

/// Hands the rows of `task` that no delete file removes, nor `also_deleted`, to `sink`, in the
/// shape of `schema`.
Status read_task(storage::ObjectStore& store, const TableMetadata& table, const ScanTask& task,
                 const Schema& schema, const BatchSink& sink,
                 const Positions* also_deleted = nullptr);

/// What the task's deletion vector, or its position deletes, remove.
Result<Positions> deleted_positions(storage::ObjectStore& store, const TableMetadata& table,
                                    const ScanTask& task);

Schema position_delete_schema();

}  // namespace weir::iceberg
