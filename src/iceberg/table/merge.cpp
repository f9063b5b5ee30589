#include "iceberg/table/merge.h"

#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>

#include <atomic>

#include <algorithm>
#include "base/parallel.h"
#include "iceberg/table/key_search.h"
#include "iceberg/table/task_reader.h"
#include "model/arrow.h"
#include "model/last_rows.h"

namespace weir::iceberg {
namespace {

/// The keys of a source, and where in the table they may be.
struct Wanted {
  std::vector<Field> fields;
  std::unique_ptr<RowSource> shaped;
  std::optional<Candidates> candidates;
  std::shared_ptr<LastRows> rows;  // Null where there are no keys.

  Status index(RowSource& source, const Schema& schema, const std::vector<ScanTask>& tasks,
               const std::vector<std::string>& keys, const std::string& sequence) {
    shaped = WEIR_TRY(in_shape_with_events(source, schema));
    if (keys.empty()) return {};
    KeyColumns columns{.keys = WEIR_TRY(column_positions(schema, keys)),
                       .has_events = source.columns().back().name == event_column};
    if (!sequence.empty())
      columns.sequence = WEIR_TRY(column_positions(schema, {sequence})).front();
    fields = fields_at(schema, columns.keys);
    candidates.emplace(tasks, schema, columns.keys);
    rows = WEIR_TRY(LastRows::index(*shaped, columns, [&](const Batch& batch) {
      candidates->mark(batch);
      return Status();
    }));
    return {};
  }

  bool may_be_in(size_t task) const { return rows && candidates->includes(task); }

  CheckNewFile conflicts(storage::ObjectStore& store) const {
    if (!rows) return [](const TableMetadata&, const ScanTask&) { return Status(); };
    return refuse_new_keys(
        store, fields, [rows = rows](const RowKey& key) { return rows->find(key).has_value(); });
  }
};

class Merger {
 public:
  Merger(WriteTarget& target, const TableMetadata& table, std::vector<ScanTask> tasks)
      : target_(target), table_(table), tasks_(std::move(tasks)), removal_(target, table, tasks_) {}

  Result<Merge> merge(const MergeRequest& request) {
    WEIR_TRY(incoming_.index(request.rows, target_.schema, tasks_, request.keys, request.sequence));
    if (request.deletes != nullptr) {
      const std::vector<std::string> names = column_names(request.deletes->columns());
      const Schema own{
          .fields = fields_at(target_.schema, WEIR_TRY(column_positions(target_.schema, names)))};
      WEIR_TRY(deletes_.index(*request.deletes, own, tasks_, names, ""));
    }
    choose_columns(request.sequence);
    WEIR_TRY(parallel_for(tasks_.size(), [&](size_t task) -> Status {
      WEIR_TRY(target_.cancellation.check());
      if (!incoming_.may_be_in(task) && !deletes_.may_be_in(task)) return {};
      return read_task(target_.store, table_, tasks_[task], searched_, [&](const Batch& batch) {
        match(task, *batch);
        return Status();
      });
    }));

    const int64_t removed = removal_.count();
    Merge merge{.rewrite = WEIR_TRY(removal_.finish(
                    *added_rows(), [first = incoming_.conflicts(target_.store),
                                    second = deletes_.conflicts(target_.store)](
                                       const TableMetadata& current, const ScanTask& task) {
                      return first(current, task).and_then([&] { return second(current, task); });
                    }))};
    if (!incoming_.rows) {
      merge.rows = appended_;
      merge.counts = {.inserted = merge.rows, .deleted = removed};
      return merge;
    }
    const LastRows::Tally tally = incoming_.rows->tally();
    merge.rows = incoming_.rows->keys();
    merge.duplicates = incoming_.rows->duplicates();
    merge.outdated = tally.outdated;
    merge.counts = {tally.unmatched, tally.matched, removed - tally.matched};
    return merge;
  }

 private:
  int add_searched(const Field& field) {
    const auto known = std::ranges::find(searched_.fields, field.id, &Field::id);
    const auto column = static_cast<int>(known - searched_.fields.begin());
    if (known == searched_.fields.end()) searched_.fields.push_back(field);
    return column;
  }

  void choose_columns(const std::string& sequence) {
    add_searched(position_field());
    for (const Field& field : incoming_.fields) key_columns_.push_back(add_searched(field));
    for (const Field& field : deletes_.fields) delete_columns_.push_back(add_searched(field));
    if (!sequence.empty()) sequence_column_ = add_searched(*target_.schema.find(sequence));
    if (table_.format_version < 3 || !incoming_.rows) return;
    row_id_column_ = add_searched(target_.schema.fields[target_.schema.fields.size() - 2]);
    row_ids_ = std::vector<std::atomic<int64_t>>(static_cast<size_t>(incoming_.rows->rows()));
  }

  void match(size_t task, const arrow::RecordBatch& batch) {
    const arrow::ArrayVector& arrays = batch.columns();
    const auto* positions = arrays[0]->data()->GetValues<int64_t>(1);
    const auto keys = incoming_.rows ? row_keys(batch, key_columns_) : std::vector<RowKey>();
    const auto others = deletes_.rows ? row_keys(batch, delete_columns_) : std::vector<RowKey>();
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      const auto at = static_cast<size_t>(row);
      if (deletes_.rows && deletes_.rows->find(others[at])) {
        removal_.remove(task, positions[row]);
        continue;
      }
      const auto winner = incoming_.rows ? incoming_.rows->find(keys[at]) : std::nullopt;
      if (!winner) continue;
      const bool is_outdated = sequence_column_ && order_at(*arrays[*sequence_column_], row) >
                                                       incoming_.rows->sequence_of(*winner);
      incoming_.rows->note_match(*winner, is_outdated);
      is_outdated ? removal_.depend_on(task) : removal_.remove(task, positions[row]);
      if (row_id_column_ && arrays[*row_id_column_]->IsValid(row))
        row_ids_[*winner] = arrays[*row_id_column_]->data()->GetValues<int64_t>(1)[row] + 1;
    }
  }

  /// An updated row keeps its id.
  Result<Batch> with_row_ids(const Batch& batch,
                             const std::vector<LastRows::Number>& numbers) const {
    arrow::Int64Builder ids;
    WEIR_TRY(checked(ids.Reserve(batch->num_rows())));
    for (const LastRows::Number number : numbers)
      row_ids_[number] == 0 ? ids.UnsafeAppendNull() : ids.UnsafeAppend(row_ids_[number] - 1);
    const auto column = static_cast<int>(target_.schema.fields.size() - 2);
    return checked(
        batch->SetColumn(column, batch->schema()->field(column), WEIR_TRY(checked(ids.Finish()))));
  }

  Status add_winners(Batch batch, const std::vector<LastRows::Number>& numbers,
                     const BatchSink& sink) const {
    if (row_id_column_) batch = WEIR_TRY(with_row_ids(batch, numbers));
    if (std::cmp_equal(batch->num_columns(), target_.schema.fields.size())) return sink(batch);
    const Batch upserts = WEIR_TRY(
        keep_rows(batch, [&](int64_t row) { return event_at(*batch, row) == RowEvent::upsert; }));
    if (upserts->num_rows() == 0) return {};
    return sink(WEIR_TRY(checked(upserts->RemoveColumn(batch->num_columns() - 1))));
  }

  std::unique_ptr<RowSource> added_rows() {
    if (!incoming_.rows) {
      return map_rows(*incoming_.shaped, {}, [this](const Batch& batch, size_t, int64_t) {
        appended_ += batch->num_rows();
        return batch;
      });
    }
    auto rows = std::make_unique<FedRows>();
    for (size_t part = 0; part < incoming_.rows->parts(); ++part) {
      rows->add([this, part](const BatchSink& sink) {
        return incoming_.rows->read_numbered(part, [&](const Batch& batch, const auto& numbers) {
          return add_winners(batch, numbers, sink);
        });
      });
    }
    return rows;
  }

  WriteTarget& target_;
  const TableMetadata& table_;
  std::vector<ScanTask> tasks_;
  RowRemoval removal_;
  Wanted incoming_;
  Wanted deletes_;
  Schema searched_;  // What is read of a file to find its rows. The rest are positions in it.
  std::vector<int> key_columns_;
  std::vector<int> delete_columns_;
  std::optional<size_t> sequence_column_;
  std::optional<size_t> row_id_column_;
  std::vector<std::atomic<int64_t>> row_ids_;  // By incoming row: one more than the id, or 0.
  std::atomic<int64_t> appended_ = 0;
};

}  // namespace

Result<Merge> merge_rows(WriteTarget& target, const TableMetadata& table,
                         const MergeRequest& request) {
  return Merger(target, table, WEIR_TRY(plan_scan(target.store, table, table.current_snapshot())))
      .merge(request);
}

}  // namespace weir::iceberg
