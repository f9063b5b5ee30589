#include "iceberg/table/versions.h"

#include <arrow/array/builder_primitive.h>
#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <ranges>

#include "base/parallel.h"
#include "base/text.h"
#include "iceberg/table/arrow_bridge.h"
#include "iceberg/table/key_search.h"
#include "iceberg/table/task_reader.h"
#include "iceberg/table/timeline.h"
#include "model/arrow.h"

namespace weir::iceberg {
namespace {

/// A row of one of the load's parts, or of one of the table's files.
struct RowPlace {
  size_t part = 0;
  int64_t row = 0;
};

struct KeyedArrival {
  RowKey key;
  Arrival arrival;
  RowPlace place;
  std::unique_ptr<Literal> sequence;  // Of an earlier upsert.
};

struct KeyedVersion {
  RowKey key;
  StoredVersion version;
  RowPlace place;
};

/// A version to write, with the values of a row.
struct VersionCopy {
  int64_t row = 0;
  Period period;
  const Literal* sequence = nullptr;  // In place of the row's own. Such a copy is a new row.
};

Result<std::shared_ptr<arrow::Array>> times_of(std::span<const VersionCopy> copies, bool ends,
                                               const std::shared_ptr<arrow::DataType>& type) {
  const auto build = [&]<class Builder>(Builder times) -> Result<std::shared_ptr<arrow::Array>> {
    WEIR_TRY(checked(times.Reserve(std::ssize(copies))));
    for (const VersionCopy& copy : copies) {
      const std::optional<int64_t> time = ends ? copy.period.to : copy.period.from;
      time ? times.UnsafeAppend(static_cast<Builder::value_type>(*time)) : times.UnsafeAppendNull();
    }
    return checked(WEIR_TRY(checked(times.Finish()))->View(type));
  };
  return type->id() == arrow::Type::DATE32 ? build(arrow::Int32Builder())
                                           : build(arrow::Int64Builder());
}

class VersionMerger {
 public:
  VersionMerger(WriteTarget& target, const TableMetadata& table, const HistoryRequest& request,
                std::vector<ScanTask> tasks)
      : target_(target),
        table_(table),
        request_(request),
        own_columns_(static_cast<int>(target.schema.fields.size())),
        tasks_(std::move(tasks)),
        removal_(target, table, tasks_),
        from_table_(tasks_.size()) {}

  Result<Merge> merge() {
    WEIR_TRY(find_columns());
    const auto shaped = WEIR_TRY(in_shape_with_events(request_.rows, target_.schema));
    Candidates candidates(tasks_, target_.schema, keys_);
    WEIR_TRY(read_arrivals(*shaped, candidates));
    WEIR_TRY(read_versions(candidates));
    from_load_.resize(shaped->parts());
    auto stored = stored_.cbegin();
    for (const auto& arrivals : arrivals_ | std::views::chunk_by([](const auto& a, const auto& b) {
                                  return a.key == b.key;
                                })) {
      const auto end = std::find_if(
          stored, stored_.cend(), [&](const auto& one) { return one.key != arrivals.front().key; });
      plan_key({std::exchange(stored, end), end}, arrivals);
    }

    FedRows rows;
    add_copies_of_table(rows);
    for (auto& copies : from_load_) std::ranges::stable_sort(copies, {}, &VersionCopy::row);
    const auto loaded = map_rows(*shaped, {}, [&](const Batch& batch, size_t part, int64_t first) {
      std::vector<int64_t> numbers(std::from_range,
                                   std::views::iota(first, first + batch->num_rows()));
      return copied(*batch, numbers, from_load_[part]);
    });
    rows.add_parts(*loaded);
    const auto keys = std::make_shared<std::vector<RowKey>>(
        std::from_range, arrivals_ | std::views::transform(&KeyedArrival::key));
    merge_.rewrite = WEIR_TRY(removal_.finish(
        rows,
        refuse_new_keys(target_.store, fields_at(target_.schema, keys_), [keys](const RowKey& key) {
          return std::ranges::binary_search(*keys, key);
        })));
    return std::move(merge_);
  }

 private:
  Status find_columns() {
    const Schema& schema = target_.schema;
    keys_ = WEIR_TRY(column_positions(schema, request_.keys));
    const auto period =
        WEIR_TRY(column_positions(schema, {request_.valid_from, request_.valid_to}));
    from_ = period[0];
    to_ = period[1];
    if (!request_.sequence.empty())
      sequence_ = WEIR_TRY(column_positions(schema, {request_.sequence})).front();
    for (int column = 0; column < own_columns_; ++column) {
      if (column != sequence_ && !std::ranges::contains(period, column) &&
          !std::ranges::contains(request_.ignored, schema.fields[static_cast<size_t>(column)].name))
        compared_.push_back(column);
    }
    return {};
  }

  Status read_arrivals(RowSource& rows, Candidates& candidates) {
    std::vector<std::vector<KeyedArrival>> by_part(rows.parts());
    WEIR_TRY(for_each_part(rows, [&](size_t part, const PartFeed& feed) {
      return feed([&](const Batch& batch) {
        candidates.mark(batch);
        const std::vector<RowKey> keys = row_keys(*batch, keys_);
        const std::vector<RowKey> contents = row_keys(*batch, compared_);
        const auto sequence = sequence_ ? batch->column(*sequence_) : nullptr;
        for (size_t i = 0; i < keys.size(); ++i) {
          const auto row = static_cast<int64_t>(i);
          const RowEvent event = event_at(*batch, row);
          const Int128 order = sequence ? order_at(*sequence, row).value_or(0) : INT64_MAX;
          by_part[part].push_back({keys[i],
                                   {event, order, contents[i]},
                                   {part, std::ssize(by_part[part])},
                                   event == RowEvent::earlier_upsert
                                       ? std::make_unique<Literal>(value_at(*sequence, row))
                                       : nullptr});
        }
        return Status();
      });
    }));
    for (auto& some : by_part)
      arrivals_.append_range(std::exchange(some, {}) | std::views::as_rvalue);
    std::ranges::sort(arrivals_, {}, &KeyedArrival::key);
    return {};
  }

  Schema with_positions() const {
    Schema schema = target_.schema;
    schema.fields.push_back(position_field());
    return schema;
  }

  static std::span<const int64_t> positions_in(const arrow::RecordBatch& batch) {
    return {batch.column_data().back()->GetValues<int64_t>(1),
            static_cast<size_t>(batch.num_rows())};
  }

  Status add_versions(size_t task, const arrow::RecordBatch& batch,
                      std::vector<KeyedVersion>& found) const {
    const std::vector<RowKey> keys = row_keys(batch, keys_);
    const std::vector<RowKey> contents = row_keys(batch, compared_);
    const arrow::ArrayVector& arrays = batch.columns();
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!std::ranges::binary_search(arrivals_, keys[i], {}, &KeyedArrival::key)) continue;
      const auto value_in = [&](int column) {
        return order_at(*arrays[static_cast<size_t>(column)], static_cast<int64_t>(i));
      };
      const auto from = value_in(from_);
      const auto order = value_in(sequence_.value_or(from_));
      if (!from || !order) {
        return fail(ErrorKind::invalid,
                    fmt("a version in the table has no value in {}",
                        from ? request_.sequence : request_.valid_from),
                    "A history keeps the sequence that it began with. Remove such rows with `weir "
                    "table delete`.");
      }
      const Period period{static_cast<int64_t>(*from), value_in(to_).transform([](Int128 time) {
                            return static_cast<int64_t>(time);
                          })};
      found.push_back({keys[i], {*order, contents[i], period}, {task, positions_in(batch)[i]}});
    }
    return {};
  }

  Status read_versions(const Candidates& candidates) {
    std::vector<std::vector<KeyedVersion>> by_task(tasks_.size());
    const Schema schema = with_positions();
    WEIR_TRY(parallel_for(tasks_.size(), [&](size_t task) -> Status {
      if (!candidates.includes(task)) return {};
      return read_task(target_.store, table_, tasks_[task], schema,
                       [&](const Batch& batch) -> Status {
                         WEIR_TRY(target_.cancellation.check());
                         return add_versions(task, *batch, by_task[task]);
                       });
    }));
    for (auto& some : by_task) stored_.append_range(std::exchange(some, {}));
    std::ranges::sort(stored_, {}, [](const KeyedVersion& one) {
      return std::pair(one.key, one.version.period.from);
    });
    return {};
  }

  void plan_key(std::span<const KeyedVersion> stored, std::span<const KeyedArrival> arrivals) {
    const std::vector<StoredVersion> before(std::from_range,
                                            stored | std::views::transform(&KeyedVersion::version));
    const std::vector<Arrival> arrived(std::from_range,
                                       arrivals | std::views::transform(&KeyedArrival::arrival));
    merge_.rows += std::ranges::count_if(
        arrived, [](const Arrival& one) { return one.event <= RowEvent::removal; });
    std::vector<bool> stays(stored.size());
    int64_t replaced = 0;
    for (const auto& [period, arrival, source, replaces] :
         plan_versions(before, arrived, request_.run_time)) {
      const bool is_same =
          replaces && (source || arrived[*arrival].content == before[*replaces].content);
      replaced += replaces ? 1 : 0;
      if (is_same && before[*replaces].period == period) {
        stays[*replaces] = true;
        continue;
      }
      ++(replaces ? merge_.counts.updated : merge_.counts.inserted);
      if (is_same || source) {
        const RowPlace& place = stored[is_same ? *replaces : *source].place;
        from_table_[place.part].push_back(
            {place.row, period, is_same ? nullptr : arrivals[*arrival].sequence.get()});
      } else {
        from_load_[arrivals[*arrival].place.part].push_back({arrivals[*arrival].place.row, period});
      }
    }
    merge_.counts.deleted += std::ssize(stored) - replaced;
    for (size_t i = 0; i < stored.size(); ++i) {
      const auto& [task, position] = stored[i].place;
      stays[i] ? removal_.depend_on(task) : removal_.remove(task, position);
    }
  }

  void add_copies_of_table(FedRows& rows) {
    for (size_t task = 0; task < tasks_.size(); ++task) {
      if (from_table_[task].empty()) continue;
      std::ranges::stable_sort(from_table_[task], {}, &VersionCopy::row);
      rows.add([this, task](const BatchSink& sink) {
        return read_task(target_.store, table_, tasks_[task], with_positions(),
                         [&](const Batch& batch) -> Status {
                           const Batch copies =
                               WEIR_TRY(copied(*batch, positions_in(*batch), from_table_[task]));
                           return copies->num_rows() == 0 ? Status() : sink(copies);
                         });
      });
    }
  }

  /// The copies that `all` asks of the batch, whose rows have these `numbers`. Its last column
  /// goes.
  Result<Batch> copied(const arrow::RecordBatch& batch, std::span<const int64_t> numbers,
                       std::span<const VersionCopy> all) const {
    const std::span copies(std::ranges::lower_bound(all, numbers.front(), {}, &VersionCopy::row),
                           std::ranges::upper_bound(all, numbers.back(), {}, &VersionCopy::row));
    std::vector<int64_t> rows;
    for (const VersionCopy& copy : copies)
      rows.push_back(std::ranges::lower_bound(numbers, copy.row) - numbers.begin());
    const Batch taken =
        WEIR_TRY(take_rows(*WEIR_TRY(checked(batch.RemoveColumn(batch.num_columns() - 1))), rows));
    arrow::ArrayVector arrays = taken->columns();
    for (const int column : {from_, to_}) {
      auto& times = arrays[static_cast<size_t>(column)];
      times = WEIR_TRY(times_of(copies, column == to_, times->type()));
    }
    if (std::ranges::any_of(copies, &VersionCopy::sequence)) {
      auto& sequence = arrays[static_cast<size_t>(*sequence_)];
      arrow::ArrayVector values;
      for (const VersionCopy& copy : copies) {
        values.push_back(copy.sequence != nullptr
                             ? WEIR_TRY(constant_array(*copy.sequence, sequence->type(), 1))
                             : sequence->Slice(std::ssize(values), 1));
      }
      sequence = WEIR_TRY(checked(arrow::Concatenate(values)));
    }
    if (table_.format_version >= 3) {
      // A version that is closed keeps its row id, and inherits this commit as its last change.
      for (size_t i = 0; i < rows.size(); ++i)
        rows[i] = copies[i].sequence != nullptr ? -1 : static_cast<int64_t>(i);
      auto& ids = arrays[static_cast<size_t>(own_columns_)];
      ids = WEIR_TRY(take_values(*ids, rows));
      arrays.back() = WEIR_TRY(take_values(*ids, std::vector<int64_t>(rows.size(), -1)));
    }
    return arrow::RecordBatch::Make(taken->schema(), taken->num_rows(), std::move(arrays));
  }

  WriteTarget& target_;
  const TableMetadata& table_;
  const HistoryRequest& request_;
  int own_columns_;  // Those of row lineage come after them.
  std::vector<ScanTask> tasks_;
  RowRemoval removal_;
  std::vector<int> keys_;  // These are positions in the target's schema.
  std::vector<int> compared_;
  std::optional<int> sequence_;
  int from_ = 0;
  int to_ = 0;
  std::vector<KeyedArrival> arrivals_;  // These two are sorted by key.
  std::vector<KeyedVersion> stored_;
  std::vector<std::vector<VersionCopy>> from_table_;  // By task.
  std::vector<std::vector<VersionCopy>> from_load_;   // By part.
  Merge merge_;
};

}  // namespace

Result<Merge> merge_versions(WriteTarget& target, const TableMetadata& table,
                             const HistoryRequest& request) {
  return VersionMerger(target, table, request,
                       WEIR_TRY(plan_scan(target.store, table, table.current_snapshot())))
      .merge();
}

}  // namespace weir::iceberg
