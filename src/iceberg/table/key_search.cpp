#include "iceberg/table/key_search.h"

#include <arrow/record_batch.h>

#include <algorithm>
#include <numeric>

#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/conform.h"
#include "iceberg/table/task_reader.h"
#include "model/arrow.h"

namespace weir::iceberg {

Result<std::vector<int>> column_positions(const Schema& schema,
                                          const std::vector<std::string>& names) {
  std::vector<int> columns;
  for (const std::string& name : names) {
    const Field* field = schema.find(name);
    if (field == nullptr) return fail(ErrorKind::invalid, "the table has no column " + name);
    columns.push_back(static_cast<int>(field - schema.fields.data()));
  }
  return columns;
}

std::vector<Field> fields_at(const Schema& schema, const std::vector<int>& columns) {
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const int column : columns) fields.push_back(schema.fields[static_cast<size_t>(column)]);
  return fields;
}

Result<std::unique_ptr<RowSource>> in_shape_with_events(RowSource& rows, const Schema& schema) {
  Columns columns = rows.columns();
  if (columns.back().name != event_column) return in_table_shape(rows, schema);
  columns.pop_back();
  const auto labelled = with_ids_by_name(*arrow_schema(columns), schema);
  const auto shape = WEIR_TRY(to_arrow_schema(schema));
  return map_rows(rows, rows.columns(), [=](const Batch& batch, size_t, int64_t) -> Result<Batch> {
    arrow::ArrayVector arrays = batch->columns();
    arrays.pop_back();
    const Batch shaped =
        WEIR_TRY(conform(arrow::RecordBatch::Make(labelled, batch->num_rows(), arrays), shape));
    return checked(shaped->AddColumn(shaped->num_columns(), event_column, batch->columns().back()));
  });
}

bool Candidates::Range::admits_one_of(const std::vector<Literal>& sorted) const {
  auto first = std::ranges::partition_point(sorted, is_null);
  if (first != sorted.begin() && may_have_nulls) return true;
  if (!is_null(lowest)) first = std::ranges::lower_bound(sorted, lowest, sorts_before);
  return first != sorted.end() && (is_null(highest) || !sorts_before(highest, *first));
}

Candidates::Candidates(const std::vector<ScanTask>& tasks, const Schema& schema,
                       std::vector<int> columns)
    : columns_(std::move(columns)), marked_(tasks.size()) {
  const std::vector<Field> fields = fields_at(schema, columns_);
  for (const ScanTask& task : tasks) {
    auto& ranges = ranges_.emplace_back();
    for (const Field& field : fields) {
      Range& range = ranges.emplace_back();
      if (const auto nulls = task.file.null_counts.find(field.id);
          nulls != task.file.null_counts.end())
        range.may_have_nulls = nulls->second > 0;
      // Bounds say nothing of NaN, and tell -0.0 from 0.0.
      if (field.type.id != TypeId::float32 && field.type.id != TypeId::float64)
        std::tie(range.lowest, range.highest) = bounds_of(task.file, field);
    }
  }
}

void Candidates::mark(const Batch& batch) {
  if (std::ranges::all_of(marked_, [](const std::atomic<bool>& marked) { return marked.load(); }))
    return;
  std::vector<std::vector<Literal>> sorted(columns_.size());
  for (size_t key = 0; key < sorted.size(); ++key) {
    const auto column = batch->column(columns_[key]);
    for (int64_t row = 0; row < batch->num_rows(); ++row)
      sorted[key].push_back(value_at(*column, row));
    if (!std::ranges::is_sorted(sorted[key], sorts_before))
      std::ranges::sort(sorted[key], sorts_before);
  }
  for (size_t task = 0; task < marked_.size(); ++task) {
    bool admits = true;
    for (size_t key = 0; key < sorted.size() && admits; ++key)
      admits = ranges_[task][key].admits_one_of(sorted[key]);
    if (admits) marked_[task] = true;
  }
}

CheckNewFile refuse_new_keys(storage::ObjectStore& store, std::vector<Field> fields,
                             std::function<bool(const RowKey&)> is_wanted) {
  return [&store, schema = Schema{.fields = std::move(fields)}, is_wanted = std::move(is_wanted)](
             const TableMetadata& current, const ScanTask& task) {
    std::vector<int> all(schema.fields.size());
    std::ranges::iota(all, 0);
    return read_task(store, current, task, schema, [&](const Batch& batch) -> Status {
      if (std::ranges::none_of(row_keys(*batch, all), is_wanted)) return {};
      return fail(ErrorKind::conflict, "another writer added rows with keys that were being merged",
                  "Try again.");
    });
  };
}

}  // namespace weir::iceberg
